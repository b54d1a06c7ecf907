//go:build unix

package engine

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/paddock-run/paddock/runtime/unit"
)

// An Image is what paddock needs to know of one that is here.
type Image struct {
	// Health is the command of its health check, or nil.
	Health []string
}

// Image returns an error for one that is not here.
func (e Engine) Image(ctx context.Context, name string) (Image, error) {
	type config struct{ Healthcheck struct{ Test []string } }
	// docker has the check under Config, and podman beside it.
	var found [1]struct {
		Config config
		config
	}
	text, err := e.output(ctx, "image", "inspect", "--", name)
	if err == nil {
		err = json.Unmarshal([]byte(text), &found)
	}
	test := found[0].Config.Healthcheck.Test
	if len(test) == 0 {
		test = found[0].Healthcheck.Test
	}
	switch {
	case len(test) > 1 && test[0] == "CMD":
		return Image{Health: test[1:]}, err
	case len(test) > 1 && test[0] == "CMD-SHELL":
		return Image{Health: []string{"/bin/sh", "-c", test[1]}}, err
	}
	return Image{}, err
}

// Pull returns the command that fetches an image.
func (e Engine) Pull(name string) unit.Command { return e.Command("pull", "--", name) }

// A Build makes an image from a folder. Its paths are absolute.
type Build struct {
	Context, Dockerfile, Target string
	Args                        map[string]string
}

// Build returns the command that makes an image. The values of its arguments go in the environment.
func (e Engine) Build(build Build, tag string) unit.Command {
	command := e.Command("build", "--tag", tag, "--label", "paddock.built=true", "--file", build.Dockerfile)
	if build.Target != "" {
		command.Args = append(command.Args, "--target="+build.Target)
	}
	for _, name := range slices.Sorted(maps.Keys(build.Args)) {
		if entry := name + "=" + build.Args[name]; pinning().MatchString(entry) || e.variable(name) != "" {
			// In the environment, an argument such as HOME would steer the engine.
			command.Args = append(command.Args, "--build-arg", entry)
		} else {
			command.Args, command.Env = append(command.Args, "--build-arg", name), append(slices.Clip(command.Env), entry)
		}
	}
	command.Args = append(command.Args, build.Context)
	return command
}
