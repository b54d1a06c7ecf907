// Package jsonschema translates schema.cue into JSON Schema. CUE's own encoder
// describes the cleaned data; an editor sees the YAML as typed, with x-* keys,
// empty keys and scalars of any type, so this one allows what the loader does.
package jsonschema

import (
	"fmt"
	"maps"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/parser"
	"cuelang.org/go/cue/token"
)

// A Schema is a JSON Schema, ready to be marshalled.
type Schema = map[string]any

type translator struct {
	// source holds the definitions of the CUE file by name, # included.
	source map[string]*ast.Field
	// definitions holds those that a $ref names.
	definitions Schema
}

// Generate returns the draft 7 schema, which editors know best, of #Project.
// It panics at CUE that it cannot translate, as the source is paddock's own.
func Generate(source string) Schema {
	file, err := parser.ParseFile("schema.cue", source, parser.ParseComments)
	if err != nil {
		panic(err)
	}
	t := translator{source: map[string]*ast.Field{}, definitions: Schema{}}
	for _, field := range fieldsOf(file.Decls) {
		t.source[nameOf(field)] = field
	}
	root := t.object(t.source["#Project"].Value.(*ast.StructLit))
	maps.Copy(root, Schema{
		"$schema": "http://json-schema.org/draft-07/schema#", "title": "paddock.yaml",
		"type": "object", "definitions": t.definitions,
	})
	return root
}

func (t translator) value(expr ast.Expr) Schema {
	switch expr := expr.(type) {
	case *ast.Ident:
		if definition := t.source[expr.Name]; definition != nil {
			return t.reference(definition)
		}
	case *ast.StructLit:
		return t.object(expr)
	case *ast.ListLit:
		return t.list(expr)
	case *ast.CallExpr: // or([for key, _ in #Table {key}])
		loop := expr.Args[0].(*ast.ListLit).Elts[0].(*ast.Comprehension).Clauses[0].(*ast.ForClause)
		var choices []Schema
		for _, row := range t.table(loop.Source.(*ast.Ident).Name) {
			choices = append(choices, described(Schema{"const": nameOf(row)}, row))
		}
		return anyOf(choices...)
	case *ast.UnaryExpr:
		if expr.Op == token.MUL {
			return t.value(expr.X)
		}
	case *ast.BinaryExpr:
		if expr.Op == token.OR && isComputedDefault(expr.Y) {
			return t.value(expr.X)
		} else if expr.Op == token.OR {
			return anyOf(t.value(expr.X), t.value(expr.Y))
		}
	}
	return scalar(expr)
}

// isComputedDefault is true of `*[if once {"no"}, "on-failure"][0]`, which picks one of the other alternatives.
func isComputedDefault(expr ast.Expr) bool {
	marked, isMarked := expr.(*ast.UnaryExpr)
	if !isMarked || marked.Op != token.MUL {
		return false
	}
	_, isPicked := marked.X.(*ast.IndexExpr)
	return isPicked
}

// reference names a map's definition, and spells out any other.
func (t translator) reference(definition *ast.Field) Schema {
	body, isMap := definition.Value.(*ast.StructLit)
	if !isMap {
		return t.value(definition.Value)
	}
	name := strings.TrimPrefix(nameOf(definition), "#")
	if t.definitions[name] == nil {
		t.definitions[name] = described(t.object(body), definition)
	}
	return Schema{"$ref": "#/definitions/" + name}
}

func (t translator) table(name string) []*ast.Field {
	return fieldsOf(t.source[name].Value.(*ast.StructLit).Elts)
}

func (t translator) list(list *ast.ListLit) Schema {
	item := t.value(list.Elts[len(list.Elts)-1].(*ast.Ellipsis).Type)
	// In [echo, null] the loader reads the word.
	schema := Schema{"type": []string{"array"}, "items": orEmpty(item)}
	if len(list.Elts) > 1 {
		schema["minItems"] = len(list.Elts) - 1
	}
	return schema
}

func (t translator) object(body *ast.StructLit) Schema {
	schema := Schema{"type": []string{"object", "null"}}
	if len(body.Elts) == 1 {
		switch only := body.Elts[0].(type) {
		case *ast.Ellipsis:
			return schema
		case *ast.Field:
			if pattern, isPattern := only.Label.(*ast.ListLit); isPattern {
				schema["propertyNames"] = Schema{"pattern": t.value(pattern.Elts[0])["pattern"]}
				schema["additionalProperties"] = t.value(only.Value)
				return schema
			}
		}
	}
	maps.Copy(schema, Schema{"properties": Schema{}, "patternProperties": Schema{"^x-": Schema{}}, "additionalProperties": false})
	t.addFields(schema, body)
	return schema
}

// addFields passes over conditions: they restate a @chosenBy.
func (t translator) addFields(schema Schema, body *ast.StructLit) {
	for _, element := range body.Elts {
		switch element := element.(type) {
		case *ast.EmbedDecl:
			t.addFields(schema, t.source[element.Expr.(*ast.Ident).Name].Value.(*ast.StructLit))
		case *ast.Field:
			t.addField(schema, element)
		}
	}
}

func (t translator) addField(schema Schema, field *ast.Field) {
	name, property := nameOf(field), t.value(field.Value)
	if field.Constraint == token.NOT {
		required, _ := schema["required"].([]string)
		schema["required"], schema["type"] = append(required, name), []string{"object"}
	} else {
		property = orEmpty(property)
	}
	if fallback := defaultOf(field.Value); fallback != nil {
		property["default"] = fallback
	}
	schema["properties"].(Schema)[name] = described(property, field)
	for _, attribute := range field.Attrs {
		if key, arguments := attribute.Split(); key == "chosenBy" {
			sibling, table, _ := strings.Cut(arguments, ",")
			schema["allOf"] = t.choices(name, sibling, table)
		}
	}
}

// choices gives a field the schema of the table's row that its sibling names.
func (t translator) choices(field, sibling, table string) []Schema {
	var cases []Schema
	for _, row := range t.table(table) {
		cases = append(cases, Schema{
			"if":   Schema{"properties": Schema{sibling: Schema{"const": nameOf(row)}}, "required": []string{sibling}},
			"then": Schema{"properties": Schema{field: t.value(row.Value)}},
		})
	}
	return cases
}

func described(schema Schema, field *ast.Field) Schema {
	for _, comment := range ast.Comments(field) {
		if comment.Doc {
			schema["description"] = strings.Join(strings.Fields(comment.Text()), " ")
		}
	}
	return schema
}

func fieldsOf(declarations []ast.Decl) []*ast.Field {
	var fields []*ast.Field
	for _, declaration := range declarations {
		if field, ok := declaration.(*ast.Field); ok {
			fields = append(fields, field)
		}
	}
	return fields
}

func nameOf(field *ast.Field) string {
	name, _, err := ast.LabelName(field.Label)
	if err != nil {
		panic(untranslatable(field))
	}
	return name
}

func untranslatable(node ast.Node) string {
	return fmt.Sprintf("%v: this has no translation to JSON Schema", node.Pos())
}
