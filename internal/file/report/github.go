package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/paddock-run/paddock/spec"
)

// The escapes of a workflow command's message and of its properties.
var (
	GitHubMessage  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	GitHubProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// GitHub writes a workflow command for each diagnostic, which Actions shows as
// an annotation. Files are named from root.
func GitHub(w io.Writer, diagnostics spec.Diagnostics, root string) error {
	for _, d := range diagnostics {
		path, _ := pathFrom(root, d.File)
		level := d.Severity
		if level == spec.SeverityHint {
			level = "notice"
		}
		_, err := fmt.Fprintf(w, "::%s file=%s,line=%d,col=%d,endColumn=%d,title=paddock::%s\n",
			level, GitHubProperty.Replace(path), d.Line, d.Column, d.Column+max(d.Width, 1)-1, GitHubMessage.Replace(d.Message))
		if err != nil {
			return err
		}
	}
	return nil
}
