package htmlreport

import "testing"

func TestNumbersInWords(t *testing.T) {
	for _, c := range [][2]string{
		{roughly(0), "0%"}, {roughly(1), "100%"}, {roughly(0.7671), "77%"}, {roughly(0.1), "10%"}, {roughly(0.0168), "1.7%"},
		{roughly(0.000234), "0.023%"}, {roughly(0.998), "99.8%"}, {roughly(0.99996), "99.996%"}, {roughly(float64(float32(0.0001))), "0.01%"},
		{number(-123456.789, 2), "-123,456.79"}, {number(999.6, 0), "1,000"}, {number(2e38, 2), "2e+38"}, {count(1234567), "1,234,567"},
		{signed(-0.001, 2), "0"}, {signed(-1200, 0), "−1,200"}, {signed(0.5, 1), "+0.5"},
		{rate(0.04), "0.04"}, {rate(8.06), "8.1"}, {several(1.2, "row"), "1 row"}, {several(0, "row"), "0 rows"},
		{money(map[string]float64{"USD": 1, "": 2, "EUR": 3, "GBP": 0}, number), "2.00, 3.00 EUR and 1.00 USD"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}
