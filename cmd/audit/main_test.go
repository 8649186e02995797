package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"cycler/test/gittest"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"audit": main}) }

func TestScripts(t *testing.T) { gittest.RunScripts(t) }
