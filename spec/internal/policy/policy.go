// Package policy holds a valid file against a team's paddock.cue. What CUE makes
// of the two is only compared with the file, so a policy cannot change a value.
package policy

import (
	"fmt"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/build"
	"cuelang.org/go/cue/cuecontext"
	cueerrors "cuelang.org/go/cue/errors"
	"cuelang.org/go/cue/parser"
	"cuelang.org/go/cue/token"

	"github.com/paddock-run/paddock/spec/internal/schema"
	"github.com/paddock-run/paddock/spec/internal/suggest"
	"github.com/paddock-run/paddock/spec/internal/yamltree"
)

// probeKey has a default only to hold the default timeout. A policy sees it
// when the file has it, so that asking for a probe means what it says.
const probeKey = "ready"

// A Policy is a compiled paddock.cue.
type Policy struct {
	file   *yamltree.File
	report *yamltree.Report
	// schemaSource is schema.cue, with any sections that were added to it.
	schemaSource string
	// value is the policy and the schema, as one CUE package.
	value cue.Value
	rules []rule
	// refusals are the policy's calls of error().
	refusals []*ast.CallExpr
}

// Compile returns nil for a broken policy, and reports why.
func Compile(schemaSource, name string, data []byte, report *yamltree.Report) *Policy {
	if len(data) > yamltree.MaxBytes {
		report.Errorf(yamltree.StartOf(name), "the file is larger than 4 MiB, which is the limit")
		return nil
	}
	text := yamltree.DecodeText(data)
	p := &Policy{file: yamltree.NewFile(name, text), report: report, schemaSource: schemaSource}
	syntax, err := parser.ParseFile(name, text, parser.ParseComments)
	if err != nil {
		p.reportBroken(cueerrors.Errors(err)[0]) // The rest follow from the first.
		return nil
	}
	p.tagRules(syntax)
	format := formatSyntax(schemaSource)
	instance := build.NewContext().NewInstance("", nil)
	// Both are in one package by now, which is all that AddSyntax checks.
	_, _ = instance.AddSyntax(format), instance.AddSyntax(inPackage(syntax, format.PackageName()))
	p.value = cuecontext.New().BuildInstance(instance)
	if !p.project().Exists() {
		for _, err := range cueerrors.Errors(p.value.Err()) {
			p.reportBroken(err)
		}
		return nil
	}
	for _, declaration := range syntax.Decls {
		if embedded, ok := declaration.(*ast.EmbedDecl); ok && !canBeMap(embedded.Expr) {
			report.Errorf(p.position(embedded.Pos()), `the policy is not valid: it must be a map of rules, such as "#Process: tty: false"`)
			return nil
		}
	}
	p.reportIdleDefinitions(syntax, format)
	return p
}

func (p *Policy) project() cue.Value { return p.value.LookupPath(cue.MakePath(cue.Def("Project"))) }

// Enforce reports where a tree that schema.Apply accepted breaks the policy.
func (p *Policy) Enforce(tree *yamltree.Node) {
	outline := schema.NewOutline(p.schemaSource)
	data := cuecontext.New().Encode(outline.Data(tree, probeKey))
	root := place{node: tree, outline: outline, at: tree.Position}
	for _, found := range p.inspect(root, p.value.Unify(p.project()).Unify(data)) {
		p.report.Errorf(found.at, "%s", found.message)
	}
}

// formatSyntax returns the schema with probeKey made optional.
func formatSyntax(source string) *ast.File {
	format, err := parser.ParseFile("(schema)", source)
	if err != nil {
		panic(err)
	}
	ast.Walk(format, nil, func(node ast.Node) {
		if field, ok := node.(*ast.Field); ok && nameOf(field) == probeKey {
			field.Constraint = token.OPTION
		}
	})
	return format
}

func canBeMap(expr ast.Expr) bool {
	switch expr.(type) {
	case *ast.BasicLit, *ast.ListLit, *ast.UnaryExpr:
		return false
	}
	return true
}

func inPackage(file *ast.File, name string) *ast.File {
	for _, declaration := range file.Decls {
		if clause, ok := declaration.(*ast.Package); ok {
			clause.Name = ast.NewIdent(name)
			return file
		}
	}
	file.Decls = append([]ast.Decl{&ast.Package{Name: ast.NewIdent(name)}}, file.Decls...)
	return file
}

func (p *Policy) reportBroken(err cueerrors.Error) {
	format, args := err.Msg()
	message := fmt.Sprintf(format, args...)
	switch {
	case strings.HasPrefix(format, "reference %q not found"):
		message = fmt.Sprintf("%q is not defined", args[0])
		if name := fmt.Sprint(args[0]); !strings.ContainsAny(name[:1], "#_") {
			message += fmt.Sprintf(`; to use a key in a rule, declare it beside the rule as "%s?: _"`, name)
		}
	case strings.Contains(format, "imported but not defined"):
		message = "it can import only CUE's standard library"
	}
	p.report.Errorf(p.position(p.origin(err)), "the policy is not valid: %s", message)
}

// reportIdleDefinitions finds a #Proces, which would pass every file in silence.
func (p *Policy) reportIdleDefinitions(syntax, format *ast.File) {
	used := map[string]bool{}
	var known []string
	for _, declaration := range format.Decls {
		if field, ok := declaration.(*ast.Field); ok {
			known, used[nameOf(field)] = append(known, nameOf(field)), true
		}
	}
	labels := map[ast.Node]bool{}
	ast.Walk(syntax, func(node ast.Node) bool {
		if field, ok := node.(*ast.Field); ok {
			labels[field.Label] = true
		} else if ident, ok := node.(*ast.Ident); ok && !labels[ident] {
			used[ident.Name] = true
		}
		return true
	}, nil)
	for _, declaration := range syntax.Decls {
		if field, ok := declaration.(*ast.Field); ok && strings.HasPrefix(nameOf(field), "#") && !used[nameOf(field)] {
			p.report.Warnf(p.position(field.Pos()), "%s has no effect, as neither the schema nor the policy uses it%s",
				nameOf(field), suggest.Hint(nameOf(field), known))
		}
	}
}

// positions returns the places in the policy that an error involves.
func (p *Policy) positions(err error) []token.Pos {
	var own []token.Pos
	for _, each := range cueerrors.Errors(err) {
		for _, at := range cueerrors.Positions(each) {
			if at.Filename() == p.file.Name {
				own = append(own, at)
			}
		}
	}
	return own
}

func (p *Policy) origin(err error) token.Pos {
	return append(p.positions(err), token.NoPos)[0]
}

// position turns CUE's columns, which count bytes, into characters.
func (p *Policy) position(pos token.Pos) yamltree.Position {
	at := yamltree.Position{File: p.file, Line: max(pos.Line(), 1)}
	line := at.Source()
	at.Column = 1 + len([]rune(line[:min(max(pos.Column()-1, 0), len(line))]))
	return at
}
