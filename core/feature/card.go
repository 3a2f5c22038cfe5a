// Package feature turns raw payments into model inputs. Windows over each
// entity's history are declared as data, an [Engine] folds payments and labels
// into them, and small formulas make the features from what they read. Training
// and scoring share that one engine, so they get the same bits.
package feature

import (
	"math"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
)

const (
	day  = 24 * time.Hour
	year = 365 * day
)

// The windows behind the features of KestrelNet's model card.
const (
	meanPurchase = iota
	placeDelta
	pastHour
	pastDay
	categoryRate
	merchantRate
	inAnyCountry
	inThisCountry
	anyDeviceAge
	thisDeviceAge
	accountAge
	accountRate
	numWindows
)

var cardWindows = [numWindows]window{
	meanPurchase:  {aggregate: mean, of: purchase, by: []field{account}, span: 90 * day},
	placeDelta:    {aggregate: distance, of: place, by: []field{account}, span: 90 * day},
	pastHour:      {aggregate: count, by: []field{account}, span: time.Hour},
	pastDay:       {aggregate: count, by: []field{account}, span: day},
	categoryRate:  {aggregate: fraudRate, by: []field{category}, span: 30 * day, prior: riskPrior},
	merchantRate:  {aggregate: fraudRate, by: []field{merchant}, span: 30 * day, prior: riskPrior},
	inAnyCountry:  {aggregate: count, of: country, by: []field{account}, span: 90 * day},
	inThisCountry: {aggregate: count, by: []field{account, country}, span: 90 * day},
	anyDeviceAge:  {aggregate: sinceFirst, of: device, by: []field{account}, span: year},
	thisDeviceAge: {aggregate: sinceFirst, by: []field{account, device}, span: year},
	accountAge:    {aggregate: sinceFirst, by: []field{account}, span: year},
	accountRate:   {aggregate: fraudRate, by: []field{account}, span: 90 * day},
}

// riskPrior keeps one fraud among a merchant's first few payments from reading
// as certainty.
var riskPrior = prior{rate: 0.005, weight: 20}

// readings holds what each window says of one payment. NaN is nothing.
type readings = [numWindows]float64

// A formula makes one value from a payment and its readings.
type formula func(*fraud.Transaction, *readings) float64

// cardValues are the card's twelve values, in the order of the features that
// they make.
var cardValues = []struct {
	Source
	formula formula
}{
	{Source{"amount_ratio", 0, math.MaxFloat32, []Derived{{"amount_vs_avg", same}}}, amountRatio},
	{Source{"hour", 0, 24, onCircle("hour", 24)}, hourOfDay},
	{Source{"day_of_week", 0, 6, onCircle("day", 7)}, dayOfWeek},
	{itself("location_delta"), reading(placeDelta)},
	{Source{"count_1h", 0, math.MaxFloat32, []Derived{{"velocity_1h", shareOf(10)}}}, countingThis(pastHour)},
	{Source{"count_24h", 0, math.MaxFloat32, []Derived{{"velocity_24h", shareOf(30)}}}, countingThis(pastDay)},
	{itself("merchant_risk"), merchantRisk},
	{itself("international"), international},
	{itself("card_present"), cardPresent},
	{itself("device_match"), deviceMatch},
	{Source{"account_age_days", 0, math.MaxFloat32, []Derived{{"account_age_norm", over(3650)}}}, accountAgeDays},
	{itself("prev_fraud_score"), reading(accountRate)},
}

// Card names KestrelNet's 14 features, in order.
func Card() []string {
	var names []string
	for _, value := range cardValues {
		for _, made := range value.Makes {
			names = append(names, made.Feature)
		}
	}
	return names
}

// OptionalFields names the fields of a payment that it may lack, and that the
// features would then be the worse for.
func OptionalFields() []string {
	return []string{"merchant", "category", "country", "home_country", "lat", "lon", "card_present", "device", "account_opened"}
}
