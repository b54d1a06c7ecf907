package schema

import (
	"slices"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/parser"
	"cuelang.org/go/cue/token"
	"github.com/paddock-run/paddock/spec/internal/yamltree"
)

// Most of CUE's time on an entry goes to the keys that the entry leaves out. This file edits the schema's
// syntax to spare it those that no rule reads or constrains. CUE still sees all that a file has written, at once.

// fixedDefault is the attribute of a key whose default depends on nothing, and on which nothing depends.
const fixedDefault = "fixed"

// A syntax is a parsed schema.
type syntax struct {
	file *ast.File
	// reads is zero if every key must stay.
	reads
}

// parseSchema makes each key with a fixed default optional, and marks it. So that default is worked out only once.
func parseSchema(source string) syntax {
	// Each part of the source has been compiled before, so it parses.
	file, _ := parser.ParseFile("", source)
	if readsUnnamedKeys(file) {
		return syntax{file: file}
	}
	r := readsOf(file)
	ast.Walk(file, func(node ast.Node) bool {
		field, isField := node.(*ast.Field)
		if !isField || field.Constraint != token.ILLEGAL || !hasOwnDefault(field.Value) {
			return true
		}
		if name, _, err := ast.LabelName(field.Label); err == nil && !r.inRules[name] && !r.linked[name] && !readsAField(field.Value) {
			field.Constraint = token.OPTION
			field.Attrs = append(field.Attrs, &ast.Attribute{Text: "@" + fixedDefault + "(true)"})
		}
		return true
	}, nil)
	return syntax{file, r}
}

// A selection says what one file needs of the schema.
type selection struct {
	reads
	written map[string]bool
	// needsLinked is for all the linked keys, which stay or go together.
	needsLinked bool
}

func (s syntax) selectionFor(written map[string]bool) selection {
	chosen := selection{reads: s.reads, written: written}
	for key := range s.linked {
		chosen.needsLinked = chosen.needsLinked || written[key] || s.inRules[key]
	}
	return chosen
}

// needs is false of a key that may be left out and is, and of an embedded definition that has no others.
func (s selection) needs(declaration ast.Decl) bool {
	switch declaration := declaration.(type) {
	case *ast.EmbedDecl:
		definition := definitionNamed(declaration.Expr)
		return definition == nil || slices.ContainsFunc(definition.Elts, s.needs)
	case *ast.Field:
		name, _, err := ast.LabelName(declaration.Label)
		if s.linked[name] && declaration.Constraint != token.NOT {
			return s.needsLinked
		}
		return err != nil || declaration.Constraint != token.OPTION || s.written[name] || s.inRules[name]
	default:
		return true
	}
}

// cutDown removes what is not selected, until restore is called.
func (s syntax) cutDown(chosen selection) (restore func()) {
	isSpare := func(declaration ast.Decl) bool { return !chosen.needs(declaration) }
	whole := map[*ast.StructLit][]ast.Decl{}
	ast.Walk(s.file, func(node ast.Node) bool {
		if fields, isStruct := node.(*ast.StructLit); isStruct {
			whole[fields], fields.Elts = fields.Elts, slices.DeleteFunc(slices.Clone(fields.Elts), isSpare)
		}
		return true
	}, nil)
	return func() {
		for fields, declarations := range whole {
			fields.Elts = declarations
		}
	}
}

// collectKeys notes every key of a tree, and returns how many maps it has.
func collectKeys(node *yamltree.Node, keys map[string]bool) (count int) {
	if node.Kind == yamltree.Map {
		count++
	}
	for _, item := range node.Items {
		count += collectKeys(item, keys)
	}
	for _, entry := range node.Entries {
		keys[entry.Key] = true
		count += collectKeys(entry.Value, keys)
	}
	return count
}

// projectFor returns the definition to unify a tree with.
func (v *Validator) projectFor(tree *yamltree.Node) cue.Value {
	// Below this many maps, compiling the schema again costs more than it saves.
	const worthIt = 8
	written := map[string]bool{}
	if v.syntax.inRules == nil || collectKeys(tree, written) < worthIt {
		return v.project.value
	}
	restore := v.syntax.cutDown(v.syntax.selectionFor(written))
	defer restore()
	return v.project.context.BuildFile(v.syntax.file).LookupPath(projectPath)
}
