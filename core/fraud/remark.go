package fraud

// Remarks are what a scorer itself can say of how it scored one row.
type Remarks struct {
	// Fired holds the indices of the fit's rules that fired.
	Fired []int
	// Branches are the parts that the score is mixed from.
	Branches []Branch
}

// Branch is one part of a scorer, with the probability of fraud that it gave a row.
type Branch struct {
	Name  string
	Value float32
}
