package spec

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/paddock-run/paddock/spec/internal/yamltree"
)

// releaseBuiltins make sense only while there is a version to release.
var releaseBuiltins = []string{"check", "version", "changelog", "git/tag", "git/push", "npm/wait", "github/release", "minisign/sign", "homebrew/formula"}

func (b *builder) pipeline(project *Project, name string, list *yamltree.Node, s scope) []Step {
	stepNames := map[string]yamltree.Position{}
	var steps func(list *yamltree.Node) []Step
	steps = func(list *yamltree.Node) []Step {
		var built []Step
		for _, node := range list.Elements() {
			if !node.Is(yamltree.Map) {
				continue
			}
			b.checkStepKind(node)
			if uses := node.Get("uses"); name == "check" && slices.Contains(releaseBuiltins, uses.String()) {
				b.Errorf(uses.Position, `%q is a release step; move it under "release"`, uses.Text)
			}
			if given := node.Get("name"); given.Is(yamltree.Scalar) {
				if first, repeated := stepNames[given.Text]; repeated {
					b.Errorf(given.Position, "%q has a step named %q on %s already; rename one", name, given.Text, first.From(given.Position))
				}
				stepNames[given.Text] = given.Position
			}
			if group := node.Get("parallel"); group != nil {
				built = append(built, Step{Name: node.Get("name").String(), Parallel: steps(group)})
			} else {
				built = append(built, b.step(cmp.Or(node.Get("name").String(), node.Get("uses").String()), node, s))
				b.hintAtUnmetAddresses(project, built[len(built)-1], node)
			}
		}
		return built
	}
	return steps(list)
}

func (b *builder) checkStepKind(node *yamltree.Node) {
	var kinds []yamltree.Entry
	for _, entry := range node.Entries {
		if entry.Key == "run" || entry.Key == "uses" || entry.Key == "parallel" {
			kinds = append(kinds, entry)
		}
	}
	switch {
	case len(kinds) == 0:
		b.Errorf(node.Position, `a step needs one of "run", "uses" and "parallel"`)
	case len(kinds) > 1:
		b.Errorf(kinds[1].KeyAt, "a step cannot have both %q and %q; make them two steps", kinds[0].Key, kinds[1].Key)
	case kinds[0].Key == "parallel":
		if group := kinds[0].Value; group.Is(yamltree.List) && len(group.Items) == 0 {
			b.Errorf(kinds[0].KeyAt, `"parallel" has no steps; add some, or remove it`)
		}
		for _, entry := range node.Entries {
			if entry.Key != "parallel" && entry.Key != "name" && entry.Value.Written() {
				b.Errorf(entry.KeyAt, "a parallel group takes only a name; put %q on its steps", entry.Key)
			}
		}
	}
}

func (b *builder) step(name string, node *yamltree.Node, s scope) Step {
	step := Step{
		Name:        name,
		Run:         b.command(node.Get("run"), s),
		Uses:        node.Get("uses").String(),
		Dir:         b.template(node.Get("dir"), s),
		Environment: b.environment(node, s),
		Inputs:      b.globs(node.Get("inputs")),
		Timeout:     b.positiveDuration(node, "timeout"),
		Public:      node.Get("public").Bool(),
	}
	subject := "this step"
	if step.Name != "" {
		subject = fmt.Sprintf("the step %q", step.Name)
	}
	step.Needs = targets(b.resolveNeeds(node.Get("needs"), subject, &declaration{}))
	if options := node.Get("with"); len(options.Pairs()) > 0 {
		step.With = b.untyped(options, s).(map[string]any)
	}
	return step
}
