package settings

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"bridge/internal/store"
)

// Defaults are the preferences of an empty file.
var Defaults, _ = parseFile("")

// File is settings.toml. People edit it while Bridge runs, so each Load looks for a change.
type File struct {
	path string

	mu       sync.Mutex
	read     fs.FileInfo
	settings Preferences
	err      error
}

// NewFile returns a state folder's settings file, which need not exist.
func NewFile(home store.Home) *File { return &File{path: home.SettingsPath()} }

// Path is where the file lives.
func (f *File) Path() string { return f.path }

// Load returns the current settings. If the file is faulty it returns the defaults and the fault.
func (f *File) Load() (Preferences, error) {
	info, err := os.Stat(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return Defaults, nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if err != nil || f.read == nil || !os.SameFile(info, f.read) || !info.ModTime().Equal(f.read.ModTime()) || info.Size() != f.read.Size() {
		f.read = info
		if _, f.settings, f.err = f.parse(); f.err != nil {
			f.settings = Defaults
		}
	}
	return f.settings, f.err
}

// Set changes one setting and keeps the rest of the file, comments included.
// It leaves a faulty file alone, since its owner may be halfway through an edit.
func (f *File) Set(key string, value any) error {
	text, current, err := f.parse()
	if err != nil || current.Values[key] == value {
		return err
	}
	literal := Text(value)
	if _, isBool := value.(bool); !isBool {
		literal = strconv.Quote(strings.Replace(literal, "m0s", "m", 1))
	}
	alone, err := parseFile(key + " = " + literal)
	if err != nil {
		return err
	}
	current.Values[key], text = alone.Values[key], assign(text, key, literal)
	// The edit goes by lines, so a string of several lines can mislead it.
	if edited, err := parseFile(text); err != nil || !reflect.DeepEqual(edited.Values, current.Values) {
		return fmt.Errorf("%s is laid out in a way that Bridge cannot edit safely; make the change in an editor", f.path)
	}
	return store.WriteFile(f.path, []byte(text))
}

func (f *File) parse() (text string, preferences Preferences, err error) {
	content, err := os.ReadFile(f.path)
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		// Bytes that are not UTF-8 stay as they are: in a comment they do no harm, and a save must keep them.
		content, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), content)
		preferences, err = parseFile(string(content))
	}
	if err != nil {
		err = fmt.Errorf("%s: %w; correct the file or delete it", f.path, err)
	}
	return string(content), preferences, err
}

func parseFile(text string) (Preferences, error) {
	// Only for a struct does the decoder ignore letter case, and give the line of an unknown key or a wrong type.
	var members []reflect.StructField
	for _, f := range FileSection.Fields {
		members = append(members, reflect.StructField{Name: strings.ToUpper(f.Key), Type: reflect.TypeOf(f.Default)})
	}
	document := reflect.New(reflect.StructOf(members))
	for i, f := range FileSection.Fields {
		document.Elem().Field(i).Set(reflect.ValueOf(f.Default))
	}
	err := toml.NewDecoder(strings.NewReader(strings.ToValidUTF8(text, "\ufffd"))).DisallowUnknownFields().Decode(document.Interface())
	if err != nil {
		return Preferences{}, ExplainTOML(err)
	}
	if strings.ContainsRune(fmt.Sprint(document.Interface()), utf8.RuneError) {
		return Preferences{}, errors.New("a value has letters that are not UTF-8; save the file as UTF-8")
	}
	values := Values{}
	for i, f := range FileSection.Fields {
		if values[f.Key] = document.Elem().Field(i).Interface(); f.parse == nil {
			continue
		}
		if values[f.Key], err = f.parse(values[f.Key]); err != nil {
			return Preferences{}, fmt.Errorf("%s %w", f.Key, err)
		}
	}
	return newPreferences(values), nil
}

// assign sets a top-level key in TOML text.
func assign(text, key, literal string) string {
	line := regexp.MustCompile(`(?im)^([ \t]*["']?` + key + `["']?[ \t]*=[ \t]*)[^#\r\n]*[^#\s]`)
	if line.MatchString(text) {
		return line.ReplaceAllString(text, "${1}"+strings.ReplaceAll(literal, "$", "$$"))
	}
	// Below a table's heading the key would belong to that table. The comments above the heading are the table's too.
	if table := regexp.MustCompile(`(?m)(^[ \t]*#.*\n)*^[ \t]*\[`).FindStringIndex(text); table != nil {
		return assign(text[:table[0]], key, literal) + text[table[0]:]
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return text + key + " = " + literal + "\n"
}

// ExplainTOML words a TOML error for a person, with its line.
func ExplainTOML(err error) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return fmt.Errorf("line %d: there is no setting %q", line, strings.Join(unknown.Errors[0].Key(), "."))
	}
	if malformed, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := malformed.Position()
		// The library would name a Go type here.
		if strings.Contains(malformed.Error(), "cannot decode TOML") {
			return fmt.Errorf("line %d: the value is of the wrong kind; text takes quotes, and numbers, true and false take none", line)
		}
		// The library would name the first byte of such a character, as if that were one.
		if regexp.MustCompile(`U\+00[C-F]`).MatchString(malformed.Error()) {
			return fmt.Errorf("line %d: a character such as a curly quote or a no-break space stands outside straight quotes", line)
		}
		return fmt.Errorf("line %d: %s", line, strings.TrimPrefix(malformed.Error(), "toml: "))
	}
	return err
}
