package sweepfile

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/phasescan/phasescan/core/kernel"
)

// sheet reads the rows of a CSV file as a spreadsheet, pandas or R saves it.
type sheet struct {
	records *csv.Reader
	// params has the parameter of each column, or nil for one without a name.
	params []*kernel.Param
	// line is that of the last record.
	line int
	// decimalComma and decimalPoint are the first numbers of each kind, in a file with semicolons.
	decimalComma, decimalPoint string
	// pointIsDecimal is set once such a file has a number whose point cannot separate thousands.
	pointIsDecimal bool
}

// titleRows is how many rows may stand above the header.
const titleRows = 20

// openSheet finds the header, which is the first row that names only parameters, and with it the separator.
func openSheet(content []byte, k *kernel.Description) (*sheet, error) {
	if bytes.HasPrefix(content, []byte("PK\x03\x04")) {
		return nil, errors.New("it is a workbook; save the sheet as CSV")
	}
	content, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil || bytes.IndexByte(content, 0) >= 0 {
		return nil, errors.New("it is not text; save it as CSV in UTF-8")
	}
	if !bytes.Contains(content, []byte("\n")) {
		content = bytes.ReplaceAll(content, []byte("\r"), []byte("\n"))
	}
	var (
		nearest      = errors.New("it is empty; give a header of parameters, and a row for each point")
		nearestNames = -1
	)
	for _, separator := range ",;\t" {
		s := &sheet{records: csv.NewReader(bytes.NewReader(content))}
		s.records.Comma, s.records.FieldsPerRecord, s.records.ReuseRecord = separator, -1, true
		s.records.LazyQuotes, s.records.TrimLeadingSpace = true, separator != '\t'
		for range titleRows {
			record, err := s.filled()
			if err != nil {
				break
			}
			names, err := s.readHeader(record, k)
			if err == nil {
				return s, nil
			}
			if names > nearestNames {
				nearest, nearestNames = fmt.Errorf("line %d is no header of parameters: %w", s.line, err), names
			}
			// A row that may be a point or a misspelt header is no title.
			if names > 0 && len(record) > 1 || !slices.ContainsFunc(record, func(text string) bool { return text != "" && !isDecimal(text) }) {
				break
			}
		}
	}
	return nil, nearest
}

// readHeader sets params, and returns how many of the names are parameters.
func (s *sheet) readHeader(record []string, k *kernel.Description) (names int, err error) {
	s.params = make([]*kernel.Param, len(record))
	for i, name := range record {
		if name == "" {
			continue
		}
		p, failure := findParam(k, strings.TrimLeft(name, "# "))
		if failure == nil && slices.Contains(s.params, p) {
			failure = fmt.Errorf("%s heads two columns; keep one", p.Name)
		}
		if s.params[i] = p; p != nil {
			names++
		}
		if err == nil {
			err = failure
		}
	}
	return names, err
}

// filled returns the next record that has anything in it, with its cells trimmed.
func (s *sheet) filled() ([]string, error) {
	for {
		record, err := s.records.Read()
		if err != nil {
			return nil, err
		}
		s.line, _ = s.records.FieldPos(0)
		for i := range record {
			record[i] = strings.TrimSpace(record[i])
		}
		if slices.ContainsFunc(record, func(text string) bool { return text != "" }) {
			return record, nil
		}
	}
}

// next returns the cells of the next point, one for each of params, or io.EOF.
func (s *sheet) next() ([]string, error) {
	record, err := s.filled()
	for err == nil && strings.HasPrefix(record[0], "# ") {
		record, err = s.filled()
	}
	if err != nil {
		return nil, err
	}
	for i, text := range record {
		switch {
		case text == "" || i == 0 && s.params[0] == nil: // pandas and R number the rows in a first column without a name.
		case i >= len(s.params) || s.params[i] == nil:
			return nil, fmt.Errorf("%.40q is in column %d, which has no name; name it, and write decimals with a point", text, i+1)
		case s.records.Comma == ';':
			if record[i], err = s.withPoint(text); err != nil {
				return nil, err
			}
		}
	}
	return append(record, make([]string, max(len(s.params)-len(record), 0))...), nil
}

var separatedDigits = regexp.MustCompile(`^[-+−]?\d*[.,]\d+([eE][-+]?\d+)?$`)

// withPoint turns a decimal comma, which goes with semicolons, into a point.
func (s *sheet) withPoint(text string) (string, error) {
	if !separatedDigits.MatchString(text) {
		return text, nil
	}
	if strings.Contains(text, ",") {
		s.decimalComma = cmp.Or(s.decimalComma, text)
	} else {
		s.decimalPoint, s.pointIsDecimal = cmp.Or(s.decimalPoint, text), s.pointIsDecimal || !thousands.MatchString(text)
	}
	if s.decimalComma != "" && s.decimalPoint != "" {
		return "", fmt.Errorf("the file has both %s and %s, so one may separate thousands; write decimals one way, and no separator for thousands", s.decimalComma, s.decimalPoint)
	}
	return strings.Replace(text, ",", ".", 1), nil
}

var thousands = regexp.MustCompile(`^[-+−]?[1-9]\d{0,2}\.\d{3}$`)

// checkThousands refuses a file with semicolons in which every point may separate thousands.
func (s *sheet) checkThousands() error {
	if s.decimalPoint != "" && !s.pointIsDecimal {
		return fmt.Errorf("beside semicolons, the point in %s may separate thousands; remove it, or write a decimal comma", s.decimalPoint)
	}
	return nil
}
