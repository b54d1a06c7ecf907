package schema

import (
	"slices"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"
)

// reads says which keys a schema's rules and defaults depend on. It goes by name, wherever a key stands.
type reads struct {
	// inRules holds each name that a rule reads, or that is declared under a condition or with no default of its own.
	inRules map[string]bool
	// linked holds each key whose default follows from other keys, as restart does from once, and those others.
	linked map[string]bool
}

func readsOf(file *ast.File) reads {
	r := reads{inRules: map[string]bool{}, linked: map[string]bool{}}
	labels, conditions := map[ast.Node]bool{}, 0
	ast.Walk(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.Comprehension:
			conditions++
		case *ast.Field:
			name, _, err := ast.LabelName(node.Label)
			if err != nil {
				break
			}
			labels[node.Label] = true
			if followed := keysFollowed(node.Value); len(followed) > 0 && conditions == 0 {
				for _, key := range append(followed, name) {
					r.linked[key] = true
				}
				return false
			}
			if conditions > 0 || node.Constraint == token.ILLEGAL && !hasOwnDefault(node.Value) {
				r.inRules[name] = true
			}
		case *ast.Ident:
			r.inRules[node.Name] = r.inRules[node.Name] || !labels[node]
		case *ast.IndexExpr:
			if index, isLiteral := node.Index.(*ast.BasicLit); isLiteral {
				name, _, _ := ast.LabelName(index)
				r.inRules[name] = true
			}
		}
		return true
	}, func(node ast.Node) {
		if _, isCondition := node.(*ast.Comprehension); isCondition {
			conditions--
		}
	})
	return r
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

// hasOwnDefault is true of `*"all" | "leader" | "tree"`, and of a definition such as #Stop that is whole with no key given.
func hasOwnDefault(value ast.Expr) bool {
	definition := definitionNamed(value)
	if definition == nil {
		return startsWithLiteralDefault(value)
	}
	return !slices.ContainsFunc(definition.Elts, func(declaration ast.Decl) bool {
		field, isField := declaration.(*ast.Field)
		return !isField || field.Constraint != token.OPTION && !startsWithLiteralDefault(field.Value)
	})
}

// definitionNamed returns the keys of a definition such as #Stop, and nil for any other value.
func definitionNamed(value ast.Expr) *ast.StructLit {
	name, isName := value.(*ast.Ident)
	if !isName || readsAField(name) {
		return nil
	}
	definition, _ := name.Node.(*ast.StructLit)
	return definition
}

func startsWithLiteralDefault(value ast.Node) bool {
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

// keysFollowed returns the keys that a choice such as `"no" | *[if once {"no"}, …][0]` takes its default
// from. It returns none if the choice declares a key, or reads anything but keys with literal defaults.
func keysFollowed(value ast.Expr) (keys []string) {
	choice, isChoice := value.(*ast.BinaryExpr)
	if !isChoice || choice.Op != token.OR {
		return nil
	}
	last, isMarked := choice.Y.(*ast.UnaryExpr)
	isPlain := isMarked && last.Op == token.MUL
	ast.Walk(value, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.Field, *ast.SelectorExpr:
			isPlain = false
		case *ast.Ident:
			if readsAField(node) {
				keys, isPlain = append(keys, node.Name), isPlain && startsWithLiteralDefault(node.Node)
			}
		}
		return isPlain
	}, nil)
	if !isPlain {
		return nil
	}
	return keys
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
