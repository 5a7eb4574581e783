// Package expression evaluates the arithmetic that a sweep may hold, such as 1.1*sqrt(c).
// Go's parser reads it. An expression has numbers, names, + - * /, powers written ^ or **,
// and a few functions, so it can do nothing but give a number.
package expression

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/phasescan/phasescan/core/kernel"
)

// MaxLength is the most bytes in an expression. It also bounds the depth and the cost of one.
const MaxLength = 1000

// Func gives the value of an expression at a point. It is safe for concurrent use.
type Func func(kernel.Point) float64

// Expression is a checked expression.
type Expression struct {
	Eval Func
	// Text has no needless spaces, and each parameter under its exact name.
	Text string
	// Params are the positions of the parameters that it reads.
	Params []int
}

// Lookup returns the position in a point and the exact name of the parameter that a name stands for.
type Lookup func(name string) (param int, exact string, err error)

// Parse checks an expression. The name pi is the constant, unless it is a parameter.
func Parse(text string, lookup Lookup) (*Expression, error) {
	if len(text) > MaxLength {
		return nil, fmt.Errorf("the expression is over the limit of %d characters", MaxLength)
	}
	// Go reads a**b as a times *b, which compile recognises as a power.
	source := strings.NewReplacer("^", "**", "−", "-", "×", "*", "π", "pi").Replace(text)
	if strings.Contains(source, "//") || strings.Contains(source, "/*") {
		return nil, fmt.Errorf("%.60q is not an expression; divide with a single /", text)
	}
	tree, err := parser.ParseExpr(source)
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		const advice = "write products with *, and check the brackets"
		if rest := source[min(list[0].Pos.Offset, len(source)):]; rest != "" {
			return nil, fmt.Errorf("cannot read %.60q at %.20q; %s", text, rest, advice)
		}
		return nil, fmt.Errorf("%.60q ends too soon; %s", text, advice)
	}
	c := compiler{source: source, lookup: lookup}
	eval, canonical := c.compile(tree)
	if c.err != nil {
		return nil, fmt.Errorf("in %.60q: %w", text, c.err)
	}
	for strings.Contains(canonical, "--") { // which Go reads as one token
		canonical = strings.ReplaceAll(canonical, "--", "- -")
	}
	return &Expression{eval, canonical, c.params}, nil
}

var (
	unary = map[string]func(float64) float64{
		"abs": math.Abs, "sqrt": math.Sqrt, "exp": math.Exp, "log": math.Log, "log2": math.Log2, "log10": math.Log10,
		"sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "asin": math.Asin, "acos": math.Acos, "atan": math.Atan,
		"sinh": math.Sinh, "cosh": math.Cosh, "tanh": math.Tanh, "asinh": math.Asinh, "acosh": math.Acosh, "atanh": math.Atanh,
		"erf": math.Erf, "floor": math.Floor, "ceil": math.Ceil, "round": math.RoundToEven,
	}
	binary    = map[string]func(x, y float64) float64{"min": math.Min, "max": math.Max, "pow": math.Pow}
	operators = map[token.Token]func(x, y float64) float64{
		token.ADD: func(x, y float64) float64 { return x + y },
		token.SUB: func(x, y float64) float64 { return x - y },
		token.MUL: func(x, y float64) float64 { return x * y },
		token.QUO: func(x, y float64) float64 { return x / y },
		token.XOR: math.Pow,
	}
)

// compiler keeps its first error, after which its results mean nothing.
type compiler struct {
	source string
	lookup Lookup
	params []int
	err    error
}

func (c *compiler) fail(err error) (Func, string) {
	if c.err == nil {
		c.err = err
	}
	return nil, ""
}

// compile returns the function and the canonical text of a tree.
func (c *compiler) compile(tree ast.Expr) (Func, string) {
	switch n := tree.(type) {
	case *ast.BasicLit:
		x, err := Decimal(n.Value)
		if err != nil {
			return c.fail(err)
		}
		return func(kernel.Point) float64 { return x }, n.Value
	case *ast.Ident:
		return c.name(n.Name)
	case *ast.ParenExpr:
		f, text := c.compile(n.X)
		return f, "(" + text + ")"
	case *ast.UnaryExpr:
		if f, text := c.compile(n.X); n.Op == token.SUB {
			return func(p kernel.Point) float64 { return -f(p) }, "-" + text
		} else if n.Op == token.ADD {
			return f, text
		}
	case *ast.BinaryExpr:
		if exponent, ok := n.Y.(*ast.StarExpr); ok && n.Op == token.MUL {
			return c.compile(raise(n.X, exponent.X))
		}
		if op := operators[n.Op]; op != nil {
			f, left := c.compile(n.X)
			g, right := c.compile(n.Y)
			return func(p kernel.Point) float64 { return op(f(p), g(p)) }, left + n.Op.String() + right
		}
	case *ast.CallExpr:
		if name, ok := n.Fun.(*ast.Ident); ok && !n.Ellipsis.IsValid() {
			return c.call(strings.ToLower(name.Name), n.Args)
		}
	}
	return c.fail(fmt.Errorf("%.40s is not arithmetic; use numbers, parameters, + - * / ^ and functions such as sqrt(x)", c.source[tree.Pos()-1:tree.End()-1]))
}

// raise applies an exponent to the last operand of base, since a power binds tighter than any operator.
func raise(base, exponent ast.Expr) ast.Expr {
	switch n := base.(type) {
	case *ast.BinaryExpr:
		n.Y = raise(n.Y, exponent)
	case *ast.UnaryExpr:
		n.X = raise(n.X, exponent)
	case *ast.StarExpr:
		n.X = raise(n.X, exponent)
	default:
		return &ast.BinaryExpr{X: base, Op: token.XOR, Y: exponent}
	}
	return base
}

func (c *compiler) name(name string) (Func, string) {
	param, exact, err := c.lookup(name)
	switch {
	case err == nil:
		if !slices.Contains(c.params, param) {
			c.params = append(c.params, param)
		}
		return func(p kernel.Point) float64 { return p[param].Number }, exact
	case strings.EqualFold(name, "pi"):
		return func(kernel.Point) float64 { return math.Pi }, "pi"
	}
	return c.fail(err)
}

func (c *compiler) call(name string, args []ast.Expr) (Func, string) {
	one, two := unary[name], binary[name]
	switch {
	case one != nil && len(args) == 1:
		f, text := c.compile(args[0])
		return func(p kernel.Point) float64 { return one(f(p)) }, name + "(" + text + ")"
	case two != nil && len(args) == 2:
		f, left := c.compile(args[0])
		g, right := c.compile(args[1])
		return func(p kernel.Point) float64 { return two(f(p), g(p)) }, name + "(" + left + "," + right + ")"
	case one != nil:
		return c.fail(fmt.Errorf("%s takes one argument", name))
	case two != nil:
		return c.fail(fmt.Errorf("%s takes two arguments", name))
	}
	known := slices.AppendSeq(slices.Collect(maps.Keys(unary)), maps.Keys(binary))
	slices.Sort(known)
	return c.fail(fmt.Errorf("unknown function %.40q; the choices are %s", name, strings.Join(known, ", ")))
}
