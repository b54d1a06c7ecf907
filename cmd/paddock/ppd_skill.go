//go:build unix

package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v3"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/ppd/skill"
)

func ppdSkillCommand() *cli.Command {
	return &cli.Command{
		Name: "skill", Usage: "print or install the skill that teaches a coding agent the plugin loop",
		Action: func(ctx context.Context, cmd *cli.Command) error {
			if cmd.NArg() > 0 {
				return helpOrUnknown(ctx, cmd)
			}
			return printText(skill.Text)
		},
		Commands: []*cli.Command{{
			Name: "install", Usage: "install the skill, by default into ~/.claude/skills",
			Description: examples("ppd skill install --dir ~/.agents/skills", "for an agent other than Claude Code"),
			Flags: []cli.Flag{
				&cli.BoolFlag{Name: "project", Usage: "install it into .claude/skills of this folder"},
				&cli.StringFlag{Name: "dir", TakesFile: true, Usage: "install it into the folder of skills `DIR`"},
				&cli.BoolFlag{Name: "force", Usage: "replace a copy that has been changed"},
			},
			Action: action(func(_ context.Context, in *invocation) error {
				skills, err := in.skillsFolder()
				if err != nil {
					return err
				}
				path, changed, err := skill.Install(skills, in.Bool("force"))
				if err != nil {
					return err
				} else if !changed {
					return printText(path + " is up to date\n")
				}
				return printText("installed " + path + "\n")
			}),
		}},
	}
}

func (in *invocation) skillsFolder() (string, error) {
	switch err := needArgs(in.Command, 0, 0); {
	case err != nil:
		return "", err
	case in.IsSet("dir") && in.Bool("project"):
		return "", api.Usagef("--project and --dir both say where it goes; give one")
	case in.IsSet("dir") && in.String("dir") == "":
		return "", api.Usagef("--dir is empty; give it a folder")
	case in.IsSet("dir"):
		return in.String("dir"), nil
	case in.Bool("project"):
		return filepath.Join(".claude", "skills"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("%w; give --project or --dir", err)
	}
	return filepath.Join(home, ".claude", "skills"), nil
}
