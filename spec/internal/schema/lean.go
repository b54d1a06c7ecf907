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

// fixedDefault is the attribute of a key whose default is a literal on which nothing depends.
const fixedDefault = "fixed"

// A syntax is a parsed schema.
type syntax struct {
	file *ast.File
	// inRules holds the keys that must stay. It is nil if all must.
	inRules map[string]bool
}

// parseSchema makes each key with a fixed default optional, and marks it. So that default is worked out only once.
func parseSchema(source string) syntax {
	// Each part of the source has been compiled before, so it parses.
	file, _ := parser.ParseFile("", source)
	if readsUnnamedKeys(file) {
		return syntax{file: file}
	}
	inRules := namesInRules(file)
	ast.Walk(file, func(node ast.Node) bool {
		field, isField := node.(*ast.Field)
		if !isField || field.Constraint != token.ILLEGAL || !startsWithLiteralDefault(field.Value) {
			return true
		}
		if name, _, err := ast.LabelName(field.Label); err == nil && !inRules[name] && !readsAField(field.Value) {
			field.Constraint = token.OPTION
			field.Attrs = append(field.Attrs, &ast.Attribute{Text: "@" + fixedDefault + "(true)"})
		}
		return true
	}, nil)
	return syntax{file, inRules}
}

// dropUnwritten removes the optional keys that are not among those written, until restore is called.
func (s syntax) dropUnwritten(written map[string]bool) (restore func()) {
	isUnwritten := func(declaration ast.Decl) bool {
		field, isField := declaration.(*ast.Field)
		if !isField || field.Constraint != token.OPTION {
			return false
		}
		name, _, err := ast.LabelName(field.Label)
		return err == nil && !written[name] && !s.inRules[name]
	}
	whole := map[*ast.StructLit][]ast.Decl{}
	ast.Walk(s.file, func(node ast.Node) bool {
		if fields, isStruct := node.(*ast.StructLit); isStruct {
			whole[fields], fields.Elts = fields.Elts, slices.DeleteFunc(slices.Clone(fields.Elts), isUnwritten)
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
func collectKeys(node *yamltree.Node, keys map[string]bool) (maps int) {
	if node.Kind == yamltree.Map {
		maps++
	}
	for _, item := range node.Items {
		maps += collectKeys(item, keys)
	}
	for _, entry := range node.Entries {
		keys[entry.Key] = true
		maps += collectKeys(entry.Value, keys)
	}
	return maps
}

// projectFor returns the definition to unify a tree with.
func (v *Validator) projectFor(tree *yamltree.Node) cue.Value {
	// Below this many maps, compiling the schema again costs more than it saves.
	const worthIt = 16
	written := map[string]bool{}
	if v.syntax.inRules == nil || collectKeys(tree, written) < worthIt {
		return v.project.value
	}
	restore := v.syntax.dropUnwritten(written)
	defer restore()
	return v.project.context.BuildFile(v.syntax.file).LookupPath(projectPath)
}

// readsUnnamedKeys reports whether a schema loops over a map, passes one to a function, or picks a key from one by
// its value. Any key may then matter.
func readsUnnamedKeys(file *ast.File) (reads bool) {
	ast.Walk(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.ForClause:
			reads = reads || readsAField(node.Source)
		case *ast.CallExpr:
			for _, argument := range node.Args {
				_, isList := argument.(*ast.ListLit)
				reads = reads || !isList && readsAField(argument)
			}
		case *ast.IndexExpr:
			_, isLiteral := node.Index.(*ast.BasicLit)
			reads = reads || !isLiteral && readsAField(node.X)
		}
		return !reads
	}, nil)
	return reads
}

// namesInRules returns each name that the schema reads anywhere, declares under a condition, or
// declares with no default of its own.
func namesInRules(file *ast.File) map[string]bool {
	names, labels, conditions := map[string]bool{}, map[ast.Node]bool{}, 0
	ast.Walk(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.Comprehension:
			conditions++
		case *ast.Field:
			if name, _, err := ast.LabelName(node.Label); err == nil {
				labels[node.Label] = true
				names[name] = names[name] || conditions > 0 || node.Constraint == token.ILLEGAL && !startsWithLiteralDefault(node.Value)
			}
		case *ast.Ident:
			names[node.Name] = names[node.Name] || !labels[node]
		case *ast.IndexExpr:
			if index, isLiteral := node.Index.(*ast.BasicLit); isLiteral {
				name, _, _ := ast.LabelName(index)
				names[name] = true
			}
		}
		return true
	}, func(node ast.Node) {
		if _, isCondition := node.(*ast.Comprehension); isCondition {
			conditions--
		}
	})
	return names
}

// startsWithLiteralDefault is true of `*"all" | "leader" | "tree"`.
func startsWithLiteralDefault(value ast.Expr) bool {
	switch value := value.(type) {
	case *ast.BinaryExpr:
		return value.Op == token.OR && startsWithLiteralDefault(value.X)
	case *ast.UnaryExpr:
		_, isLiteral := value.X.(*ast.BasicLit)
		return value.Op == token.MUL && isLiteral
	default:
		return false
	}
}

// readsAField reports whether an expression names anything but definitions and CUE's own types.
func readsAField(value ast.Expr) (reads bool) {
	ast.Walk(value, func(node ast.Node) bool {
		if name, isName := node.(*ast.Ident); isName && name.Node != nil && name.Name[0] != '#' {
			reads = true
		}
		return !reads
	}, nil)
	return reads
}
