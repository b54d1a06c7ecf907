package selfupdate

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"strings"
)

// binaryIn returns the content of FOLDER/paddock. The completion script of the same name lies deeper.
func binaryIn(archive []byte) (io.Reader, error) {
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return nil, err
	}
	files := tar.NewReader(unzipped)
	for {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			return nil, errors.New("it holds no paddock binary")
		} else if err != nil {
			return nil, err
		}
		if _, name, _ := strings.Cut(header.Name, "/"); name == "paddock" && header.Typeflag == tar.TypeReg {
			return files, nil
		}
	}
}
