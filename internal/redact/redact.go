// Package redact keeps Secret values and tokens out of recordings, logs and messages.
package redact

import (
	"bytes"
	"cmp"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	hashPrefix = "redacted:"
	// minLength spares text from values so short that they would match by chance.
	minLength = 6
)

var jwt = regexp.MustCompile(`eyJ[\w-]{4,}\.[\w-]{4,}\.[\w-]*`)

// Redactor hashes Secret values, and remembers them so as to find them in text later. Equal values
// get equal hashes, so that a change still shows. It is safe for concurrent use.
type Redactor struct {
	// key is never written down, so a hash cannot be used to test guesses.
	key string

	mu       sync.Mutex
	hashes   map[string]string // by each spelling of a value
	replacer *strings.Replacer // nil when out of date
}

// New returns a Redactor with a random key.
func New() *Redactor {
	return &Redactor{key: rand.Text(), hashes: map[string]string{}}
}

// Object returns a JSON object without its managedFields and with the values of all Secrets in it
// hashed, however deep they lie. It leaves raw as it is, and may return it. Text that mentions a
// Secret but is not JSON comes back as a JSON string that holds only its hash.
func (r *Redactor) Object(raw []byte) []byte {
	raw = dropManagedFields(raw)
	if !mentionsSecret(raw) {
		return raw
	}
	value, ok := decode(raw)
	if !ok {
		return encode(r.hash(string(raw)))
	}
	w := walker{Redactor: r}
	w.walk(value)
	if !w.changed {
		return raw
	}
	return encode(value)
}

// Text replaces the values seen so far, plain or in base64, and any JSON Web Token.
func (r *Redactor) Text(text string) string {
	text = r.currentReplacer().Replace(text)
	if !strings.Contains(text, "eyJ") {
		return text
	}
	return jwt.ReplaceAllStringFunc(text, r.hash)
}

func (r *Redactor) hash(value string) string {
	mac := hmac.New(sha256.New, []byte(r.key))
	mac.Write([]byte(value))
	return hashPrefix + hex.EncodeToString(mac.Sum(nil)[:8])
}

func (r *Redactor) remember(value, hash string) {
	if len(value) < minLength {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.hashes[value] == hash {
		return
	}
	htmlSafe, _ := json.Marshal(value) // a string always encodes
	quoted := encode(value)
	for _, spelling := range []string{
		value, strings.TrimSpace(value), base64.StdEncoding.EncodeToString([]byte(value)),
		string(quoted[1 : len(quoted)-1]), string(htmlSafe[1 : len(htmlSafe)-1]),
	} {
		if len(spelling) >= minLength {
			r.hashes[spelling] = hash
		}
	}
	r.replacer = nil
}

func (r *Redactor) currentReplacer() *strings.Replacer {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.replacer == nil {
		// Longest first, so that a value which starts with another goes whole.
		longestFirst := func(a, b string) int { return cmp.Compare(len(b), len(a)) }
		var pairs []string
		for _, spelling := range slices.SortedFunc(maps.Keys(r.hashes), longestFirst) {
			pairs = append(pairs, spelling, r.hashes[spelling])
		}
		r.replacer = strings.NewReplacer(pairs...)
	}
	return r.replacer
}

func decode(raw []byte) (value any, ok bool) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	err := decoder.Decode(&value)
	return value, err == nil && !decoder.More()
}

func encode(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // whatever was decoded from JSON encodes
	return bytes.TrimSpace(out.Bytes())
}
