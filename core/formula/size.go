package formula

import "github.com/expr-lang/expr/ast"

// mostParts is ten times the nodes that expr parses. There can be more parts than nodes, since
// b is compiled twice in a < b < c, and a once for each item in a in [b, c]. Nested, they multiply.
const mostParts = 100_000

// partCount is a visitor that counts the parts to compile.
type partCount int

// Visit cuts off every node past the limit, as a walk has no other way to stop.
func (c *partCount) Visit(node *ast.Node) {
	if *c++; *c > mostParts {
		*node = new(ast.NilNode)
	}
	if n, ok := (*node).(*ast.BinaryNode); ok && n.Operator == "in" {
		if items, ok := n.Right.(*ast.ArrayNode); ok {
			for range items.Nodes {
				ast.Walk(&n.Left, c)
			}
		}
	}
}
