package registry

import (
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/paddock-run/paddock/internal/ppd/manifest"
)

const (
	imageTypes = ".png .jpg .jpeg .webp .gif"
	videoTypes = ".mp4 .webm"
)

// checkMedia adds to the manifest's own problems, which cover the form of paths and URLs.
func (p *precheck) checkMedia() {
	hasImage := false
	for _, entry := range p.manifest.Media {
		name := entry
		if address, err := url.Parse(entry); err == nil && address.Scheme != "" {
			name = address.Path
		}
		kind := strings.ToLower(path.Ext(name))
		if slices.Contains(strings.Fields(imageTypes), kind) {
			hasImage = true
		} else if !slices.Contains(strings.Fields(videoTypes), kind) {
			p.add(Error, "media", "%s: the extension must be one of %s %s", entry, imageTypes, videoTypes)
		}
		p.checkAsset("media", entry)
	}
	const noMedia = "there is no media; a plugin with an interface needs a screenshot of it"
	switch {
	case len(p.manifest.Media) == 0 && p.manifest.AdmitsStrictPaseo():
		p.add(Warn, "media", `%s, and then must require Paseo ">=0.11.0"`, noMedia)
	case len(p.manifest.Media) == 0:
		p.add(Warn, "media", noMedia)
	case !hasImage:
		p.add(Error, "media", "media has no image; add one, since the first is the card's thumbnail")
	}
	p.checkAsset("icon", p.manifest.Icon)
}

func (p *precheck) checkAsset(area, name string) {
	if !manifest.IsAssetPath(name) {
		return
	}
	if clean := path.Clean(name); clean != name {
		p.add(Error, area, "%s: the registry refuses a path with a . or an empty segment; write %s", name, clean)
	}
	root, _ := filepath.EvalSymlinks(p.plugin.Dir)
	target, _ := filepath.EvalSymlinks(filepath.Join(root, name))
	if info, err := os.Stat(target); err != nil || !info.Mode().IsRegular() {
		p.add(Error, area, "%s: the file does not exist", name)
	} else if inside, _ := filepath.Rel(root, target); !filepath.IsLocal(inside) {
		p.add(Error, area, "%s: a link that leaves the plugin's folder; put the file itself there", name)
	}
	p.checkShipped(area, name)
}

func (p *precheck) checkShipped(area, name string) {
	if p.pkg.Files != nil && !ships(p.pkg.Files, name) {
		p.add(Warn, area, "%s: not in %s files, so a release on npm would lack it", name, manifest.PackageFile)
	}
}

// ships reads the globs of `files` as npm does: one covers all below a folder, and the last to match decides.
func ships(files []string, name string) (shipped bool) {
	for _, glob := range files {
		glob, negated := strings.CutPrefix(glob, "!")
		glob = strings.TrimSuffix(path.Clean("/"+glob), "/")
		for covered := path.Clean("/" + name); covered != "/"; covered = path.Dir(covered) {
			if matches, _ := doublestar.Match(glob, covered); matches || glob == "" {
				shipped = !negated
			}
		}
	}
	return shipped
}
