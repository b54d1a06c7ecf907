package pipeline

// longestGap bounds the escape sequences between two bytes of a secret, and so what is held back.
const longestGap = 256

// A sighting says whether some output begins with a secret. The zero value says that it does not.
type sighting struct {
	// length is that of the secret as it was printed.
	length int
	// sequences are those within it, as when grep colours a part.
	sequences []byte
	// unfinished is true if the output ends before that can be told.
	unfinished bool
}

func sight(output, secret []byte) (found sighting) {
	for i, wanted := range secret {
		gapStart := found.length
		for found.length < len(output) && output[found.length] != wanted {
			n := sequenceLength(output[found.length:])
			if n == 0 || i == 0 || found.length+n-gapStart > longestGap {
				return sighting{}
			}
			found.sequences = append(found.sequences, output[found.length:][:n]...)
			found.length += n
		}
		if found.length == len(output) {
			return sighting{unfinished: true}
		}
		found.length++
	}
	return found
}

// sequenceLength measures the control sequence that text begins with, as far as it has arrived. It is 0 if there is none.
func sequenceLength(text []byte) int {
	if text[0] != '\x1b' || len(text) > 1 && text[1] != '[' {
		return 0
	}
	n := len("\x1b[")
	for n < len(text) && ' ' <= text[n] && text[n] < '@' {
		n++
	}
	return min(n+1, len(text))
}
