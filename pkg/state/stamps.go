package state

import (
	"errors"
	"io/fs"
	"os"
	"time"
)

// Revision changes whenever a run's record or the books do. It lists no folder: a file is
// written by rename, which marks the folder that it is in.
func (h Home) Revision() [2]int64 {
	var revision [2]int64
	for i, dir := range []string{"runs", "spend"} {
		if info, err := os.Stat(h.Path(dir)); err == nil {
			revision[i] = info.ModTime().UnixNano()
		}
	}
	return revision
}

// Written tells when each run's record was last written. Like Keys, it is not for an idle poll.
func (h Home) Written() (map[string]time.Time, error) {
	keys, err := h.Keys()
	if err != nil {
		return nil, err
	}
	written := make(map[string]time.Time, len(keys))
	for _, key := range keys {
		if info, err := os.Lstat(h.RunFile(key)); err == nil {
			written[key] = info.ModTime()
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return written, nil
}
