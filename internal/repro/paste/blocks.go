package paste

import (
	"regexp"
	"slices"
	"strings"
)

// A Markdown parser would not do here: manifests also come unfenced, under prompts, in heredocs and
// in fences that were never closed. So a manifest is known by its own shape, whatever surrounds it.
var (
	// quoteMarks are Markdown's and mail's, and the prompt of a shell that is reading a heredoc.
	quoteMarks  = regexp.MustCompile(`^( {0,3}> ?)+`)
	fence       = regexp.MustCompile("^(?:[-*] |\\d+\\. )?(?:```+|~~~+) *([^`]*)$")
	blockScalar = regexp.MustCompile(`(:|^ *-) +[|>][-+0-9]{0,2} *$`)
	elision     = regexp.MustCompile(`^\s*(- +)?("?[\w./-]+"?: +)?[\[{(<]? *(\.{3,}|…+|<(snip|snipped|omitted|truncated)>) *[\]})>]?,? *(#.*)?$`)
	topKey      = regexp.MustCompile(`^["']?([a-z][\w-]*)["']? *:(\s|$)`)
	anyKey      = regexp.MustCompile(`^(- +)?["']?[\w./-]+["']? *:(\s|$)`)
	objectItem  = regexp.MustCompile(`^- +(apiVersion|kind) *:`)
	flowStart   = regexp.MustCompile(`^(\[ *)?\{\s*($|["']|\w+:)|^\[ *$`)
	flowType    = regexp.MustCompile(`\bapiVersion["']? *:`)

	otherLanguages = []string{"diff", "patch", "go", "golang", "lua", "python", "java", "js", "javascript", "mermaid"}
)

type line struct {
	// text has no quote marks, and is empty where something was elided.
	text   string
	elided bool
	// literal is set inside a block scalar, where nothing is markup.
	literal bool
}

func (l line) content() string { return strings.TrimSpace(l.text) }

func (l line) indent() int { return len(l.text) - len(strings.TrimLeft(l.text, " \t")) }

func linesOf(text string) []line {
	var lines []line
	scalarIndent, quoted := -1, false
	// Browsers put no-break spaces in the indentation of what is copied from them.
	for raw := range strings.SplitSeq(strings.ReplaceAll(text, "\u00a0", " "), "\n") {
		l := line{text: raw}
		if scalarIndent < 0 || quoted {
			l.text = raw[len(quoteMarks.FindString(raw)):]
		}
		if l.literal = scalarIndent >= 0 && (l.content() == "" || l.indent() > scalarIndent); !l.literal {
			scalarIndent, quoted = -1, l.text != raw
			if blockScalar.MatchString(l.text) {
				scalarIndent = l.indent()
			} else if elision.MatchString(l.text) {
				l = line{elided: true}
			}
		}
		lines = append(lines, l)
	}
	return lines
}

func join(lines []line) []byte {
	var text []byte
	for _, l := range lines {
		text = append(append(text, l.text...), '\n')
	}
	return text
}

// block is a run of lines that has the shape of one YAML or JSON document.
type block struct {
	// offset counts the lines before it.
	offset int
	lines  []line
	// keys are those at the top level.
	keys map[string]bool
	// awaitsValue is set after a key with nothing behind it.
	awaitsValue bool
	// inList is set while a dash in the first column belongs to the block, and not to the prose.
	inList bool
}

func blocksOf(lines []line) []*block {
	var (
		blocks            []*block
		open              *block
		fenced, otherCode bool
	)
	for i, l := range lines {
		content := l.content()
		if mark := fence.FindStringSubmatch(content); mark != nil && !l.literal {
			language := strings.ToLower(mark[1])
			fenced = !fenced || language != ""
			open, otherCode = nil, fenced && slices.Contains(otherLanguages, language)
			continue
		}
		if open != nil && !open.takes(l, lines[i+1:]) {
			open = nil
		}
		if open == nil && !otherCode && (topKey.MatchString(content) || objectItem.MatchString(content) || flowStart.MatchString(content)) {
			open = &block{offset: i, keys: map[string]bool{}, inList: objectItem.MatchString(content)}
			blocks = append(blocks, open)
		}
		if open != nil {
			open.add(l)
		}
	}
	return blocks
}

func (b *block) add(l line) {
	b.lines = append(b.lines, l)
	content, atTop := l.content(), l.indent() <= b.lines[0].indent()
	if key := topKey.FindStringSubmatch(content); key != nil && atTop {
		value := strings.TrimSpace(content[len(key[0]):])
		b.keys[key[1]], b.inList, b.awaitsValue = true, false, value == "" || value[0] == '#' || value[0] == '&'
	} else if b.awaitsValue && content != "" && content[0] != '#' {
		b.awaitsValue, b.inList = false, atTop
	}
}

func (b *block) isFlow() bool { return flowStart.MatchString(b.lines[0].content()) }

// takes reports whether the line goes on with the block.
func (b *block) takes(l line, following []line) bool {
	content, base := l.content(), b.lines[0].indent()
	key := topKey.FindStringSubmatch(content)
	switch {
	case l.literal || content == "":
		return true
	case content[0] == '#':
		return !b.isFlow()
	case l.indent() > base:
		// Prose such as "manifest:" may lead in to an indented one.
		isLeadIn := len(b.keys) == 1 && b.awaitsValue && !b.keys["items"] && !b.keys["metadata"] && !b.keys["spec"] && !b.keys["status"]
		return !isLeadIn || !isTypeKey(key)
	case b.isFlow():
		return strings.ContainsAny(content[:1], `}]"`)
	case strings.HasPrefix(content, "---"):
		return false
	case key != nil:
		// Dumps are pasted one after another with nothing between them.
		return !isTypeKey(key) || !b.keys[key[1]] && l.indent() == base
	case content[0] == '-' && (b.awaitsValue || b.inList), content[0] == '}', content[0] == ']':
		return true
	}
	// A prompt or a sentence ends the block. But if the manifest goes on after it, the line is a
	// slip, which the parser must see: half a manifest is worse than an error.
	i := slices.IndexFunc(following, func(l line) bool { return l.content() != "" })
	if i < 0 {
		return false
	}
	next := following[i]
	nextKey := topKey.FindStringSubmatch(next.content())
	if i > 0 || !anyKey.MatchString(next.content()) || isTypeKey(nextKey) && b.keys[nextKey[1]] {
		return false
	}
	return b.namesAType() && (next.indent() > base || nextKey != nil && !b.keys[nextKey[1]] && !b.keys["spec"])
}

func isTypeKey(key []string) bool { return key != nil && (key[1] == "apiVersion" || key[1] == "kind") }

// namesAType reports whether the block is meant as a manifest, so that a fault in it is an error.
func (b *block) namesAType() bool {
	if b.isFlow() || objectItem.MatchString(b.lines[0].content()) {
		text := join(b.lines)
		return flowType.Match(text) && strings.Contains(string(text), "metadata")
	}
	return b.keys["apiVersion"] || b.keys["kind"] && b.keys["metadata"]
}
