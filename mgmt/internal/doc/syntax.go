package doc

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
)

var (
	yamlMessage = regexp.MustCompile(`^(?:yaml: )?(?:line ([0-9]+): )?(.*)`)
	jsonStart   = regexp.MustCompile(`^\s*\{\s*"`)
	tabIndent   = regexp.MustCompile(`^ *\t`)
)

// syntaxError turns the YAML parser's error, met within the first read bytes,
// into one with the true line and, where it can be told, the cause. The parser
// itself names the line where the enclosing block starts, at times counts from
// zero, and for some faults names no line at all.
func syntaxError(file string, data []byte, read int, err error) error {
	lines := slices.Collect(bytes.Lines(data))
	at := func(line int, format string, args ...any) error {
		return Errorf(Pos{file, max(min(line, len(lines)), 1)}, "", format, args...)
	}
	if bad, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(struct{}))); ok && jsonStart.Match(data) {
		return at(lineOf(data, int(bad.Offset)-1), "not valid JSON: %v", bad)
	}
	line, problem := splitMessage(err)
	switch {
	case strings.Contains(problem, "max depth"):
		return at(line, "nested more than %d levels deep", MaxDepth)
	case strings.Contains(problem, "expected ',' or"):
		return at(line+1, "not valid YAML: a comma or the closing %s is missing; is the file cut short?", problem[len(problem)-2:len(problem)-1])
	case strings.Contains(problem, "end of stream"):
		return at(firstFailing(data, read, problem), "not valid YAML: a quotation is never closed; is the file cut short?")
	case strings.Contains(problem, "expected node content"):
		return at(line+1, "not valid YAML: a value is missing; is the file cut short?")
	}
	line, cause := explain(lines, firstFailing(data, read, problem), problem)
	return at(line, "not valid YAML: %s", cause)
}

func splitMessage(err error) (line int, problem string) {
	m := yamlMessage.FindStringSubmatch(err.Error())
	line, _ = strconv.Atoi(m[1]) // 0 if absent
	return line, m[2]
}

// lineOf returns the number of the line that holds a byte.
func lineOf(data []byte, offset int) int {
	return 1 + bytes.Count(data[:max(offset, 0)], []byte("\n"))
}

// firstFailing returns the first line such that the file, cut after it, has the problem.
func firstFailing(data []byte, read int, problem string) int {
	var ends []int
	end := 0
	for line := range bytes.Lines(data[:read]) {
		end += len(line)
		ends = append(ends, end)
	}
	fails := func(i int) bool {
		_, _, err := parseYAML(data[:ends[i]])
		return err != nil && strings.HasSuffix(err.Error(), problem)
	}
	// Each try parses the file again, and the fault is seldom far from where the parser stopped.
	const near = 64
	from := max(len(ends)-near, 0)
	if from > 0 && fails(from) {
		from = 0
	}
	return 1 + from + sort.Search(len(ends)-from-1, func(i int) bool { return fails(from + i) })
}

// explain names the usual causes of a problem on a line, and the line that holds the cause.
func explain(lines [][]byte, line int, problem string) (int, string) {
	switch {
	case strings.Contains(problem, "UTF-8") || strings.Contains(problem, "control characters"):
		return line, "this line holds bytes that are not text; save the file as UTF-8"
	case line <= len(lines) && tabIndent.Match(lines[line-1]):
		return line, "this line is indented with a tab; use spaces"
	case line <= len(lines) && bytes.HasPrefix(lines[line-1], []byte("```")):
		return line, "this line is a Markdown code fence; remove it"
	case strings.Contains(problem, "mapping values are not allowed"):
		if title := plainTextAbove(lines, line); title > 0 {
			return title, plainText(lines[title-1])
		}
		return line, "a key cannot start here; check the indentation, and put a value that holds \": \" in quotes"
	case strings.Contains(problem, "could not find expected ':'") && line <= len(lines):
		return line, plainText(lines[line-1])
	case strings.Contains(problem, "expected key") || strings.Contains(problem, "expected '-'"):
		return line, "this line does not fit the ones above; check its indentation and its brackets"
	case strings.Contains(problem, "unknown anchor") || strings.Contains(problem, "alphabetic or numeric"):
		return line, fmt.Sprintf("%.120s; put a name that starts with * or & in quotes", problem)
	case strings.Contains(problem, "comment or line break"):
		return line, "put a value that starts with > or | in quotes"
	}
	return line, problem
}

func plainText(line []byte) string {
	return fmt.Sprintf("%.60q is plain text; write \"key: value\", or start a title or comment with #", bytes.TrimSpace(line))
}

// plainTextAbove returns the first of the lines without a key that run into the given one, or 0.
func plainTextAbove(lines [][]byte, line int) (first int) {
	for i := min(line, len(lines)) - 1; i > 0; i-- {
		text := string(bytes.TrimSpace(lines[i-1]))
		switch {
		case text == "" || text[0] == '#':
		case text == "---" || strings.Contains(text+" ", ": ") || strings.HasPrefix(text, "- "):
			return first
		default:
			first = i
		}
	}
	return first
}
