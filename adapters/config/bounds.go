package config

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

const (
	// maxKey bounds the dotted name of a value, of which each of its parts has a copy.
	maxKey = 512
	// maxDepth keeps HCL's parser, which recurses, from overflowing the stack. No value with
	// a short enough name lies deeper, so whatever --set gives can be saved and read again.
	maxDepth = maxKey
	// The blocks of a file, and the lines of a text, take time by the square of their number.
	maxBlocks    = 10_000
	maxTextLines = 10_000
)

var errLongKey = fmt.Errorf("with those around it, the value's name is longer than %d bytes; shorten them, or nest less", maxKey)

var closers = map[hclsyntax.TokenType]hclsyntax.TokenType{
	hclsyntax.TokenOBrace: hclsyntax.TokenCBrace,
	hclsyntax.TokenOBrack: hclsyntax.TokenCBrack,
	hclsyntax.TokenOParen: hclsyntax.TokenCParen,
}

// checkBounds returns the first place at which source is too much to parse, or nil.
func checkBounds(source []byte, file string) *Problem {
	tokens, _ := hclsyntax.LexConfig(source, file, hcl.InitialPos) // the parser reports its mistakes
	var open []hclsyntax.TokenType
	// The parser also recurses for operators. No sound file has any, so none is ever taken off.
	var operators, blocks, textLines int
	for i, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen:
			if len(open) == 0 {
				blocks++
			}
			open = append(open, token.Type)
		case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen:
			if last := len(open) - 1; last >= 0 && closers[open[last]] == token.Type {
				open = open[:last]
			}
		case hclsyntax.TokenMinus:
			if tokens[i+1].Type != hclsyntax.TokenNumberLit { // the last token is always the file's end
				operators++
			}
		case hclsyntax.TokenBang, hclsyntax.TokenQuestion, hclsyntax.TokenStar, hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
			operators++
		case hclsyntax.TokenOQuote, hclsyntax.TokenOHeredoc:
			textLines = 0
		case hclsyntax.TokenQuotedLit, hclsyntax.TokenStringLit:
			textLines++
		}
		var message string
		switch {
		case len(open) > maxDepth:
			message = fmt.Sprintf("brackets are nested more than %d deep; close those that are left open", maxDepth)
		case operators > maxDepth:
			message = "only plain values are allowed, and the file is full of operators; put text in quotes"
		case blocks > maxBlocks:
			message = fmt.Sprintf("the file has more than %d blocks; put many values in a list's file", maxBlocks)
		case textLines > maxTextLines:
			message = fmt.Sprintf(`the text has more than %d lines, counting one for each "$" and "%%"; keep it in a file of its own`, maxTextLines)
		default:
			continue
		}
		return &Problem{placeOf(token.Range), message}
	}
	return nil
}
