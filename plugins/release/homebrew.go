package release

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/paddock-run/paddock/internal/base/signature"
	"github.com/paddock-run/paddock/plugins/release/internal/formula"
)

func (r *Release) planFormula(ctx context.Context, s setting) ([]action, error) {
	output := s.text("output")
	if output == "" || len(s.list("archives")) == 0 {
		return nil, errors.New("it needs with.output, the file to write, and with.archives, the files to install from")
	}
	name, err := formula.NameOf(output)
	if err != nil {
		return nil, err
	}
	if s.Succeeds(ctx, "--literal-pathspecs", "ls-files", "--error-unmatch", "--", output) {
		return nil, fmt.Errorf("git tracks %s, and the release would not commit it; write the formula beside the archives", output)
	}
	page := r.repoPage(ctx, s)
	if page == "" && s.text("url") == "" {
		return nil, errors.New("origin does not say where the archives will be served; set with.url")
	}
	f := formula.Formula{
		Name: name, Version: r.journal.Version, Description: s.text("description"), License: s.text("license"), Install: s.list("install"),
		Homepage: cmp.Or(s.text("homepage"), page),
		BaseURL:  cmp.Or(s.text("url"), page+"/releases/download/"+r.tag()),
	}
	return []action{{summary: "write the formula " + output, do: func(context.Context) error { return writeFormula(s, f, s.path(output)) }}}, nil
}

func writeFormula(s setting, f formula.Formula, path string) error {
	archives, err := findAssets(s, "archives")
	if err != nil {
		return err
	}
	for _, archive := range archives {
		// A glob such as dist/* also matches what this step and signing wrote.
		if s.path(archive) == path || strings.HasSuffix(archive, signature.Suffix) {
			continue
		}
		sum, err := sha256Of(s.path(archive))
		if err != nil {
			return err
		}
		f.Archives = append(f.Archives, formula.Archive{File: filepath.Base(archive), SHA256: sum})
	}
	text, err := f.Ruby()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return renameio.WriteFile(path, []byte(text), 0o644)
}

func sha256Of(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}
