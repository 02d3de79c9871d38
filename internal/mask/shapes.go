package mask

import (
	"strings"

	"bridge/internal/lazy"
)

// findRandom finds long words that no person made up.
func findRandom(text string) (found []span) {
	const shortest = 24
	start := 0
	for at := 0; at <= len(text); at++ {
		if at < len(text) && (isAlphanumeric(text[at]) || text[at] == '_' || text[at] == '+' || text[at] == '-') {
			continue
		}
		if at-start >= shortest && !isWords(text[start:at]) {
			found = append(found, span{start, at})
		}
		start = at + 1
	}
	return found
}

// isWords tells names and hexadecimal ids from random text, which keeps changing case.
func isWords(found string) bool {
	capitals, changes := 0, 0
	for i := 1; i < len(found); i++ {
		if isUpper(found[i]) {
			capitals++
		}
		if isUpper(found[i]) != isUpper(found[i-1]) {
			changes++
		}
	}
	return capitals*4 < len(found) || changes*4 < len(found)
}

const gap = `[\pZ\n.-]`

var (
	cardNumber  = lazy.Regexp(`^(?:3[47]\d\d` + gap + `?\d{6}` + gap + `?\d{5}|(?:[456]\d|2[2-7]|35)\d\d(?:` + gap + `?\d{4}){3})\b`)
	leadingCode = lazy.Regexp(`^(\d{3}[ -]\d{3}|\d{4,8}) [ia]s your [^\n.]{0,30}(?:code|OTP)\b`)
)

// findNumbers finds cards and IBANs, which prove themselves by a checksum, and "482913 is your code".
func findNumbers(text string) (found []span) {
	const longest = 64
	for at := 0; at+3 < len(text); at++ {
		if !isDigit(text[at+2]) || !startsWord(text, at) {
			continue
		}
		rest, length := text[at:min(len(text), at+longest)], 0
		if isLetter(rest[0]) && isLetter(rest[1]) && isDigit(rest[3]) {
			length = ibanLength(rest)
		} else if !isDigit(rest[0]) || isFragment(text[:at]) {
			continue
		} else if card := cardNumber().FindString(rest); card != "" && passesLuhn(card) {
			length = len(card)
		} else if code := leadingCode().FindStringSubmatch(rest); code != nil {
			length = len(code[1])
		}
		if length > 0 {
			found = append(found, span{at, at + length})
		}
	}
	return found
}

// isFragment reports whether the digits after lead belong to a decimal or a phone number.
func isFragment(lead string) bool {
	n := len(lead)
	return n > 0 && lead[n-1] == '+' || n > 1 && lead[n-1] == '.' && isDigit(lead[n-2])
}

func passesLuhn(number string) bool {
	sum, factor := 0, 1
	for i := len(number) - 1; i >= 0; i-- {
		if isDigit(number[i]) {
			digit := int(number[i]-'0') * factor
			sum, factor = sum+digit/10+digit%10, 3-factor
		}
	}
	return sum%10 == 0
}

// ibanLength is the length of the longest run of groups at the start of text that passes an IBAN's checksum, or 0.
func ibanLength(text string) (length int) {
	const shortest, longest, leastDigits = 15, 34, 10
	remainder, count, digits := 0, 4, 2
	for at := 4; at < len(text) && count < longest; at++ {
		if text[at] == ' ' && count%4 == 0 {
			continue
		}
		if !isAlphanumeric(text[at]) {
			break
		}
		if isDigit(text[at]) {
			digits++
		}
		remainder, count = modulo97(remainder, text[at:at+1]), count+1
		ends := at+1 == len(text) || !isAlphanumeric(text[at+1])
		if ends && count >= shortest && digits >= leastDigits && modulo97(remainder, text[:4]) == 1 {
			length = at + 1
		}
	}
	// One hash in 97 would pass too.
	if strings.Trim(text[:length], "0123456789abcdef") == "" && length > 24 {
		return 0
	}
	return length
}

func modulo97(remainder int, characters string) int {
	for _, c := range []byte(characters) {
		if isDigit(c) {
			remainder = (remainder*10 + int(c-'0')) % 97
		} else {
			remainder = (remainder*100 + int((c|0x20)-'a') + 10) % 97
		}
	}
	return remainder
}
