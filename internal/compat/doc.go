// Package compat holds only tests. They fail when a change would break a program that was
// written against a release. Each folder of testdata is the record of one release, and
// docs/compatibility.md explains how to read one and how to add the next.
//
// The tests judge the built binary and the public packages from outside, so that anything
// under internal/ can move without a change here.
package compat
