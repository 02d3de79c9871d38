package gate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"maps"
	"reflect"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"bridge/internal/form"
)

// Risk is the worst that an action can do. Doors turn it into their own annotations.
type Risk string

// The risks.
const (
	Reads    Risk = "reads"
	Changes  Risk = "changes"
	Destroys Risk = "destroys"
)

// Action is one thing that a caller can ask for. Every door is generated from a table of these.
type Action struct {
	Name        string
	Description string
	Risk        Risk
	// Schema describes the action's input.
	Schema *jsonschema.Schema
	// Unlisted marks an action that only a route of the HTTP API calls. It is no MCP tool.
	Unlisted bool
	// outlastsCaller is that of a submitted request.
	outlastsCaller bool
	plan           func(context.Context, *Caller, json.RawMessage) (*Request, error)
}

// Request is one call of an action, frozen: what its prompt shows is what Run does.
type Request struct {
	// Summary says what will happen, in plain words. The record keeps it, so it holds no secret.
	Summary string
	// Target is the site or path acted on.
	Target string
	// Scope, if set, is the lease or the like under which the request runs. Its end voids the request.
	Scope context.Context
	// OutlastsPause is set for work that its power suspends during a pause. A pause interrupts any other.
	OutlastsPause bool
	// OutlastsCaller is set for a submitted request that still asks once its caller has gone or was revoked.
	OutlastsCaller bool
	// Ask is the question for the owner. Nil means that the action's scope check was consent enough.
	Ask *Question
	// Run does the work, at most once. An error that wraps ErrUnknown says that it may have happened.
	Run func(ctx context.Context, consent Consent) (Result, error)
}

// Question is what the owner is asked when no standing grant covers a request.
type Question struct {
	Warning string
	Details []Detail
	Offers  []Offer
	// Site and Levels are as in a Prompt.
	Site   string
	Levels *Levels
	// Fields, if set, are values that the owner must give in order to allow.
	Fields []form.Field
	// CoveredBy reports whether one of the caller's grants answers the question. Nil asks every time.
	CoveredBy func(Grant) bool
	// AsksAgain says that a denial is not remembered: the same request prompts again at once.
	AsksAgain bool
	// DeniedWhile, if set, is how long a denial stands, in place of DenialLasts.
	DeniedWhile context.Context
	// Until, if set, withdraws the question when it ends.
	Until context.Context
	// Describe adds details that cost something to get. It runs only if the owner is asked,
	// and may still fill in the question's warning, details and offers.
	Describe func(context.Context) ([]Detail, error)
	// Picture runs after Describe, and only while some surface can show one. It may return nil.
	Picture func(context.Context) image.Image
	// Recheck runs once the owner allows. An error says what changed meanwhile, and voids the approval.
	Recheck func(context.Context) error
}

// Consent tells an action how it came to be allowed.
type Consent struct {
	// Asked is true if the owner answered a prompt, and Offer is the offer that they chose, if any.
	Asked bool
	Offer string
	// Values answer the question's fields.
	Values map[string]any
	// Grant is the standing grant that covered the request, or that the owner's answer made.
	Grant *Grant
	// Work is for what outlives the call. It ends on Stop, on the revocation of Grant or of the caller,
	// and with the connection of a caller that has no lasting identity.
	Work context.Context
}

// Result is what a caller gets back.
type Result struct {
	Text  string `json:"text,omitempty"`
	Image *Image `json:"image,omitempty"`
	// Data is the same result for a program to read. A failure may have it too, as a command's output.
	// Only doors inside the service's process get it.
	Data any `json:"-"`
}

// Image is an encoded picture.
type Image struct {
	MediaType string `json:"mediaType"`
	Data      []byte `json:"data"`
}

// Declare makes an action whose input is the struct In. plan checks scope and freezes the request;
// whatever needs consent belongs in the request's Run.
func Declare[In any](name, description string, risk Risk, plan func(context.Context, *Caller, In) (*Request, error)) Action {
	schema, err := jsonschema.ForType(reflect.TypeFor[In](), nil)
	if err != nil {
		panic(fmt.Sprintf("the input of %s has no JSON schema: %v", name, err))
	}
	dropNullTypes(schema)
	resolved := sync.OnceValues(func() (*jsonschema.Resolved, error) { return schema.Resolve(nil) })
	return Action{
		Name: name, Description: description, Risk: risk, Schema: schema,
		plan: func(ctx context.Context, caller *Caller, raw json.RawMessage) (*Request, error) {
			validator, err := resolved()
			if err != nil {
				return nil, err
			}
			var input In
			if err := decodeInput(raw, validator, &input); err != nil {
				// The validator quotes the input, which the record must not keep.
				return nil, WithDetail(Mark(fmt.Errorf("the arguments do not fit %s; check its input schema", name), ErrInput), err.Error())
			}
			return plan(ctx, caller, input)
		},
	}
}

func decodeInput(raw json.RawMessage, validator *jsonschema.Resolved, input any) error {
	fields := map[string]any{}
	if len(raw) == 0 || string(raw) == "null" {
		return validator.Validate(fields)
	}
	if err := json.Unmarshal(raw, &fields); err != nil {
		return errors.New("they must be a JSON object")
	}
	// Models often send null for an argument that they mean to leave out.
	maps.DeleteFunc(fields, func(_ string, value any) bool { return value == nil })
	if err := validator.Validate(fields); err != nil {
		return fmt.Errorf("%.300s", strings.TrimPrefix(err.Error(), "validating root: "))
	}
	return json.Unmarshal(raw, input)
}

// dropNullTypes turns ["null", T] into T, since several model providers reject a list of types.
func dropNullTypes(schema *jsonschema.Schema) {
	if schema == nil {
		return
	}
	if len(schema.Types) == 2 && schema.Types[0] == "null" {
		schema.Type, schema.Types = schema.Types[1], nil
	}
	dropNullTypes(schema.Items)
	for _, property := range schema.Properties {
		dropNullTypes(property)
	}
}
