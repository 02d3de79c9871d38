// Package upgrade checks that this version opens the state folders of earlier ones whole.
// Each folder of testdata is a sample that the programs of one release made; TestMakeSample adds one.
package upgrade
