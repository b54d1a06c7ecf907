package report

import (
	"io"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/paddock-run/paddock/spec"
)

const (
	sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
	homePage    = "https://github.com/paddock-run/paddock"
	// rootID stands for the source root in relative URIs.
	rootID = "%SRCROOT%"

	invalidRule = "invalid-file"
	mistakeRule = "likely-mistake"
	hintRule    = "hint"
)

// SARIF writes a SARIF 2.1.0 log of one run by this version of paddock. Files
// are named from root.
func SARIF(w io.Writer, diagnostics spec.Diagnostics, root, version string) error {
	results := []object{}
	for _, d := range diagnostics {
		results = append(results, sarifResult(d, root))
	}
	driver := object{
		"name": "paddock", "version": version, "informationUri": homePage,
		"rules": []object{
			sarifRule(invalidRule, spec.SeverityError, "The file breaks the format or the team's policy"),
			sarifRule(mistakeRule, spec.SeverityWarning, "The file is valid but holds a likely mistake"),
			sarifRule(hintRule, "note", "The file is valid, and there may be a better way"),
		},
	}
	return writeJSON(w, object{
		"$schema": sarifSchema,
		"version": "2.1.0",
		"runs": []object{{
			"tool":               object{"driver": driver},
			"columnKind":         "unicodeCodePoints",
			"originalUriBaseIds": object{rootID: object{"uri": fileURI(strings.TrimSuffix(filepath.ToSlash(root), "/") + "/")}},
			"results":            results,
		}},
	})
}

func sarifRule(id, level, description string) object {
	return object{
		"id": id, "helpUri": homePage + "/blob/main/docs/ci.md",
		"shortDescription":     object{"text": description},
		"defaultConfiguration": object{"level": level},
	}
}

func sarifResult(d spec.Diagnostic, root string) object {
	rule, level := invalidRule, d.Severity
	switch d.Severity {
	case spec.SeverityWarning:
		rule = mistakeRule
	case spec.SeverityHint:
		rule, level = hintRule, "note"
	}
	// A single brace would start a placeholder.
	text := strings.NewReplacer("{", "{{", "}", "}}").Replace(d.Message)
	return object{
		"ruleId": rule, "level": level, "message": object{"text": text},
		"locations": []object{{"physicalLocation": object{
			"artifactLocation": artifactLocation(root, d.File),
			"region":           object{"startLine": d.Line, "startColumn": d.Column, "endColumn": d.Column + max(d.Width, 1)},
		}}},
	}
}

func artifactLocation(root, file string) object {
	path, inside := pathFrom(root, file)
	if !inside {
		return object{"uri": fileURI(path)}
	}
	// A colon in the first segment would read as a scheme.
	return object{"uri": strings.ReplaceAll((&url.URL{Path: path}).EscapedPath(), ":", "%3A"), "uriBaseId": rootID}
}

func fileURI(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(path, "/")}).String()
}
