package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"sort"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"gopkg.in/yaml.v3"
)

// maxSize is far above any file that a person keeps by hand.
const maxSize = 1 << 20

type syntaxError struct {
	line   int
	reason string
}

func (e *syntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.line, e.reason) }

// readText returns the file as UTF-8.
func readText(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", path)
	case info.Size() > maxSize:
		return nil, fmt.Errorf("%s is larger than 1 MiB", path)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	return data, err
}

func parseFile(path string) (*yaml.Node, error) {
	data, err := readText(path)
	if err != nil {
		return nil, err
	}
	doc, err := parse(data)
	if err != nil {
		return nil, err
	}
	return doc.Content[0], nil
}

// parse returns a document that holds one mapping, which is empty for a file with no settings.
func parse(data []byte) (*yaml.Node, error) {
	root := &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{{Kind: yaml.MappingNode}}}
	for documents := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var doc yaml.Node
		if err := documents.Decode(&doc); errors.Is(err, io.EOF) {
			return root, nil
		} else if err != nil {
			return nil, located(err, data)
		}
		switch top := doc.Content[0]; {
		case isNull(top):
		case top.Kind != yaml.MappingNode:
			return nil, &syntaxError{top.Line, "the file must hold `key: value` lines"}
		case len(root.Content[0].Content) > 0:
			return nil, &syntaxError{doc.Line, "`---` starts a second document, and the file must be one"}
		default:
			root = &doc
		}
	}
}

// located finds the line of a YAML error, which the library gives only in its text, and not
// always: then it is the first line at which the file fails in the same way.
func located(err error, data []byte) *syntaxError {
	reason := strings.TrimPrefix(err.Error(), "yaml: ")
	if where, rest, ok := strings.Cut(reason, ": "); ok {
		if line, err := strconv.Atoi(strings.TrimPrefix(where, "line ")); err == nil {
			return &syntaxError{line, "not valid YAML: " + rest}
		}
	}
	lines := bytes.SplitAfter(data, []byte("\n"))
	before := sort.Search(len(lines), func(i int) bool {
		again := yaml.Unmarshal(bytes.Join(lines[:i+1], nil), new(yaml.Node))
		return again != nil && again.Error() == err.Error()
	})
	return &syntaxError{min(before+1, len(lines)), "not valid YAML: " + reason}
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Tag == "!!null" }
