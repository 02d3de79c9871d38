package settings

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

const (
	secretFormat   = "password"
	addressPattern = `^[Hh][Tt][Tt][Pp][Ss]?://`
)

// Field declares one setting. Validation, forms and the reference page all come from it.
type Field struct {
	Key, Title, Description string
	// Help is Markdown that only the reference page shows.
	Help string
	// Default gives the type: bool, int (from 1 up), or else text.
	Default any
	Choices []any
	// Max is the largest number allowed, or 0 for no limit.
	Max int
	// A Secret goes to the keyring, and is never shown. An Address starts with http:// or https://.
	Secret, Address, Required bool
	// Variable pins the setting, besides the one that Section.Variable names.
	Variable string

	// property is set if the field was read from a JSON Schema, which may hold any rule.
	property *jsonschema.Schema
	// parse checks and converts a value of settings.toml. Its error continues a sentence that starts with the key.
	parse func(any) (any, error)
}

// Label is the title, or else one made from the key.
func (f Field) Label() string {
	return cmp.Or(f.Title, firstLetter.ReplaceAllStringFunc(words(f.Key), strings.ToUpper))
}

// Schema gives the field as JSON Schema.
func (f Field) Schema() *jsonschema.Schema {
	if f.property != nil {
		return f.property
	}
	property := &jsonschema.Schema{Type: "string", Title: f.Title, Description: f.Description, Enum: f.Choices}
	switch f.Default.(type) {
	case int:
		property.Type, property.Minimum = "integer", new(1.0)
	case bool:
		property.Type = "boolean"
	}
	if f.Default != nil {
		property.Default, _ = json.Marshal(f.Default)
	}
	if f.Max != 0 {
		property.Maximum = new(float64(f.Max))
	}
	if f.Secret {
		property.Format = secretFormat
	}
	if f.Address {
		property.Pattern = addressPattern
	}
	return property
}

// Schema writes fields as the JSON Schema of a manifest.
func Schema(fields []Field) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	for _, f := range fields {
		schema.Properties[f.Key], schema.PropertyOrder = f.Schema(), append(schema.PropertyOrder, f.Key)
	}
	return schema
}

// Fields reads the JSON Schema of a manifest, which may be nil.
func Fields(schema *jsonschema.Schema) (fields []Field) {
	schema = cmp.Or(schema, &jsonschema.Schema{})
	unordered := slices.DeleteFunc(slices.Sorted(maps.Keys(schema.Properties)), func(key string) bool { return slices.Contains(schema.PropertyOrder, key) })
	for _, key := range slices.Concat(schema.PropertyOrder, unordered) {
		if p := schema.Properties[key]; p != nil {
			f := Field{
				Key: key, Title: p.Title, Description: p.Description, Choices: p.Enum,
				Secret: p.Format == secretFormat, Required: slices.Contains(schema.Required, key), property: p,
			}
			_ = json.Unmarshal(p.Default, &f.Default)
			fields = append(fields, f)
		}
	}
	return fields
}
