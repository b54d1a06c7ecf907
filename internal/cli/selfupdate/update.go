// Package selfupdate replaces the running binary with a newer, signed release.
package selfupdate

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"aead.dev/minisign"
	"github.com/Masterminds/semver/v3"

	"github.com/paddock-run/paddock/internal/base/signature"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/version"
)

const releasesPage = "https://github.com/paddock-run/paddock/releases"

// An Updater updates the binary of this process.
type Updater struct {
	// Path is the binary, with no symbolic link in it.
	Path string
	// Manager is nil unless a package manager owns the binary.
	Manager *Manager

	repository string
	key        minisign.PublicKey
	current    *semver.Version
}

// New refuses a build that could not tell a newer release, or verify one. It does not use the network.
// The URL is that of the repository in GitHub's API.
func New(ctx context.Context, url string) (*Updater, error) {
	path, err := os.Executable()
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot find paddock's own binary: %w", err)
	}
	u := &Updater{Path: path, repository: strings.TrimSuffix(url, "/")}
	if u.Manager, err = managerOf(ctx, path); err != nil {
		return nil, err
	}
	remedy := "if you built it, pull your clone and run `go install ./cmd/paddock` again, or else install a release from " + releasesPage
	if u.Manager != nil {
		remedy = u.Manager.Remedy
	}
	if u.key.UnmarshalText([]byte(version.UpdateKey)) != nil {
		return nil, api.Refusef("this build of paddock has no key to verify a release with; %s", remedy)
	}
	if u.current = parseTag(version.Build().Version); u.current == nil {
		return nil, api.Refusef("this build of paddock has the version %q, which cannot be compared with a release; %s", version.Build().Version, remedy)
	}
	return u, nil
}

// parseTag returns nil unless the tag is such as v1.2.3 or v1.2.3-rc.1.
func parseTag(tag string) *semver.Version {
	number, hasV := strings.CutPrefix(tag, "v")
	parsed, err := semver.StrictNewVersion(number)
	if err != nil || !hasV {
		return nil
	}
	return parsed
}

// An Offer is the latest release, as it compares with this binary.
type Offer struct {
	Report api.UpdateReport

	version *semver.Version
	// These are set if the release is newer.
	archive, signature asset
}

// Size returns how many bytes Install downloads.
func (o Offer) Size() int64 { return o.archive.Size }

// Check asks for the latest release, and downloads none of its files.
func (u *Updater) Check(ctx context.Context) (Offer, error) {
	latest, err := latestRelease(ctx, u.repository)
	if err != nil {
		return Offer{}, fmt.Errorf("cannot check for a newer paddock: %w", err)
	}
	offer := Offer{version: parseTag(latest.Tag)}
	if offer.version == nil || offer.version.Prerelease() != "" {
		return Offer{}, fmt.Errorf("the latest release is tagged %q, which is not of the form v1.2.3; see %s", latest.Tag, releasesPage)
	}
	offer.Report = api.UpdateReport{
		Current: version.Build().Version, Latest: latest.Tag, Available: offer.version.GreaterThan(u.current), Path: u.Path,
	}
	if u.Manager != nil {
		offer.Report.ManagedBy = &u.Manager.Name
	}
	if !offer.Report.Available {
		return offer, nil
	}
	// .goreleaser.yaml names the archives.
	name := fmt.Sprintf("paddock_%s_%s_%s.tar.gz", offer.version, runtime.GOOS, runtime.GOARCH)
	if offer.archive, err = latest.asset(name); err == nil {
		offer.signature, err = latest.asset(name + signature.Suffix)
	}
	return offer, err
}

// Install replaces the binary with an offer that is newer. On an error the binary is as it was.
func (u *Updater) Install(ctx context.Context, offer Offer) error {
	target, err := claim(ctx, u.Path, offer.version)
	if err != nil {
		return err
	}
	defer target.release()
	signed, err := download(ctx, offer.signature, signatureLimit)
	if err != nil {
		return err
	}
	archive, err := download(ctx, offer.archive, archiveLimit)
	if err != nil {
		return err
	}
	// Nothing is unpacked, or even written to disk, until it is verified.
	subject := signature.Subject{File: offer.archive.Name, Version: offer.version.String()}
	if err := signature.Verify(u.key, subject, archive, signed); err != nil {
		return api.Refusef("%s cannot be trusted, so nothing was changed: %v; try again, and if this stays, report it to paddock's maintainers", subject.File, err)
	}
	binary, err := binaryIn(archive)
	if err != nil {
		return fmt.Errorf("cannot unpack %s: %w; report it to paddock's maintainers", subject.File, err)
	}
	return target.replace(ctx, binary, offer.version)
}
