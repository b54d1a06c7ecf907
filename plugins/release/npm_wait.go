package release

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	npm "github.com/paddock-run/paddock/internal/ppd/manifest"
)

const (
	// npmPatience holds for a step with no timeout of its own.
	npmPatience     = 10 * time.Minute
	npmInterval     = 10 * time.Second
	npmAnswerWithin = time.Minute
)

// planNPMWait is for a package that CI publishes once it sees the tag.
func (r *Release) planNPMWait(_ context.Context, s setting) ([]action, error) {
	pkg, err := npm.ReadPackage(s.Dir)
	if err != nil || pkg.Private || pkg.Name == "" {
		return nil, err
	} else if strings.HasPrefix(pkg.Name, "-") {
		return nil, fmt.Errorf("%q is not the name of an npm package; correct package.json", pkg.Name)
	} else if _, err := s.Find("npm"); err != nil {
		return nil, fmt.Errorf(`npm is not on PATH; install it, or if %s is not for npm, set "private": true`, pkg.Name)
	}
	wanted := pkg.Name + "@" + r.journal.Version
	return []action{{summary: "wait until npm serves " + wanted, do: func(ctx context.Context) error { return awaitNPM(ctx, s, wanted, registryFlags(pkg)) }}}, nil
}

// registryFlags pass on publishConfig, which only `npm publish` reads. As there, a scope's registry wins.
func registryFlags(pkg npm.Package) (flags []string) {
	var config map[string]any
	_ = json.Unmarshal(pkg.Fields["publishConfig"], &config)
	keys := []string{"registry"}
	if scope, _, scoped := strings.Cut(pkg.Name, "/"); scoped {
		keys = append(keys, scope+":registry")
	}
	for _, key := range keys {
		if url, _ := config[key].(string); url != "" {
			flags = append(flags, "--"+key+"="+url)
		}
	}
	return flags
}

func awaitNPM(ctx context.Context, s setting, wanted string, flags []string) error {
	if _, limited := ctx.Deadline(); !limited {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, npmPatience)
		defer cancel()
	}
	for pause := time.Second; ; pause = min(2*pause, npmInterval) {
		asking, cancel := context.WithTimeout(ctx, npmAnswerWithin)
		served, err := s.Output(asking, append([]string{"npm", "view", wanted, "version", "--prefer-online"}, flags...)...)
		// An older npm prints nothing and exits 0 for a version that it lacks.
		if cancel(); err == nil && len(bytes.TrimSpace(served)) > 0 {
			return nil
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return fmt.Errorf(`npm does not serve %s (%w); publish it, or commit "private": true if it is not for npm`, wanted, cmp.Or(err, ctx.Err()))
		}
	}
}
