package resolve

import "slices"

// unbufferPython makes Python write each line at once, as it would to a terminal, unless the user
// has set or removed the variable. It is not declared, so it is never a change.
func (e *Environment) unbufferPython() {
	const name = "PYTHONUNBUFFERED"
	if _, set := e.All[name]; !set && !slices.Contains(e.Unset, name) {
		e.All[name] = "1"
	}
}
