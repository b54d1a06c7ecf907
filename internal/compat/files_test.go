package compat

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

// surveyFormat finds every key of the file's JSON Schema. Which values a key takes is
// left to checkAcceptedFiles, since a schema can say the same thing in many ways.
func surveyFormat(u *user) {
	schema, declared := u.peek("schema"), facts{}
	declared.addSchema(subject{fileKey, "paddock schema", "$"}, schema, schema)
	for key := range declared {
		u.facts.add(key)
	}
}

// A record has two archives of files: those that its release accepted under --strict, and those that it warned about.
var checkOfArchive = map[string]string{"accepted.txtar": "check --spec --strict", "warned.txtar": "check --spec"}

// checkAcceptedFiles validates the files that each release accepted.
func checkAcceptedFiles(u *user) {
	for _, release := range releases(u.t) {
		if *newRelease != "" && release != *newRelease {
			continue
		}
		for name, check := range checkOfArchive {
			archive, err := txtar.ParseFile(recordPath(release, name))
			must(u.t, err)
			if len(archive.Files) == 0 {
				continue
			}
			if r := u.checkFiles(check, archive.Files...); r.code != 0 {
				problem := fmt.Sprintf("`%s` no longer accepts all of %s:\n%s%s", check, recordPath(release, name), r.stdout, r.stderr)
				reportBreaks(u.t, release, []string{problem})
			}
		}
	}
}

func (u *user) checkFiles(check string, files ...txtar.File) result {
	args := strings.Fields(check)
	for _, file := range files {
		u.write(file.Name, string(file.Data))
		args = append(args, file.Name)
	}
	return u.execute(u.binary, args...)
}

// recordAcceptedFiles keeps all the YAML of a release's examples, docs and tests that the release accepts.
// That includes spec/testdata/every-key.yaml, which a test in spec/ holds to its name.
func recordAcceptedFiles(u *user, source string) {
	everyForm, err := os.ReadFile("testdata/every-form.yaml")
	must(u.t, err)
	candidates := append(yamlIn(u.t, os.DirFS(source)), txtar.File{Name: "every-form.yaml", Data: everyForm})

	var accepted, warned txtar.Archive
	seen := map[string]bool{}
	for _, file := range candidates {
		if seen[string(file.Data)] {
			continue
		}
		seen[string(file.Data)] = true
		if u.checkFiles("check --spec --strict", file).code == 0 {
			accepted.Files = append(accepted.Files, file)
		} else if u.checkFiles("check --spec", file).code == 0 {
			warned.Files = append(warned.Files, file)
		}
	}
	must(u.t, os.WriteFile(recordPath(*newRelease, "accepted.txtar"), txtar.Format(&accepted), 0o644))
	must(u.t, os.WriteFile(recordPath(*newRelease, "warned.txtar"), txtar.Format(&warned), 0o644))
}

var yamlBlock = regexp.MustCompile("(?ms)^```yaml\n(.*?)^```")

// yamlIn returns YAML files, the YAML blocks of Markdown pages and the YAML files inside test scripts.
func yamlIn(t *testing.T, source fs.FS) (found []txtar.File) {
	must(t, fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || strings.HasPrefix(name, "internal/compat/") {
			return err
		}
		data, err := fs.ReadFile(source, name)
		switch path.Ext(name) {
		case ".yaml":
			found = append(found, txtar.File{Name: name, Data: data})
		case ".md":
			for i, block := range yamlBlock.FindAllSubmatch(data, -1) {
				found = append(found, txtar.File{Name: fmt.Sprintf("%s/%d.yaml", name, i+1), Data: block[1]})
			}
		case ".txtar":
			for _, file := range txtar.Parse(data).Files {
				if path.Ext(file.Name) == ".yaml" {
					found = append(found, txtar.File{Name: path.Join(name, file.Name), Data: file.Data})
				}
			}
		}
		return err
	}))
	return found
}
