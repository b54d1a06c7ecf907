package importer

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// mergeMaps lays one map over another, which it changes, by the rules of the
// Compose Specification. keys lead to the two from the top of their files.
func mergeMaps(under, over map[string]any, keys ...string) map[string]any {
	if under == nil {
		return over
	}
	for key, value := range over {
		under[key] = mergeValues(under[key], value, append(slices.Clip(keys), key))
	}
	return under
}

func mergeValues(under, over any, keys []string) any {
	if under == nil {
		return over
	}
	if len(keys) > 2 && keys[0] == "services" {
		switch strings.Join(keys[2:], ".") {
		case "command", "entrypoint", "healthcheck.test":
			return over
		case "environment", "build.args", "labels", "sysctls":
			variables := variablesByName(under)
			maps.Copy(variables, variablesByName(over))
			return variables
		// Each of the rest has a short form, which is made long.
		case "env_file", "tmpfs", "dns", "dns_search":
			under, over = listOf(under), listOf(over)
		case "extra_hosts":
			under, over = hostList(under), hostList(over)
		case "build":
			under, over = longBuild(under), longBuild(over)
		case "depends_on":
			plain := map[string]any{"condition": "service_started", "required": "true"}
			under, over = optionsByName(under, plain), optionsByName(over, plain)
		case "networks":
			under, over = optionsByName(under, map[string]any{}), optionsByName(over, map[string]any{})
		}
	}
	switch over := over.(type) {
	case nil:
		return under
	case map[string]any:
		if under, isMap := under.(map[string]any); isMap {
			return mergeMaps(under, over, keys...)
		}
	case []any:
		if under, isList := under.([]any); isList {
			return withoutRepeats(slices.Concat(under, over))
		}
	}
	return over
}

func withoutRepeats(items []any) []any {
	seen := map[string]bool{}
	return slices.DeleteFunc(items, func(item any) bool {
		text := fmt.Sprintf("%q", item)
		isRepeat := seen[text]
		seen[text] = true
		return isRepeat
	})
}

// variablesByName takes a map, or a list of NAME=value. A name with no value gets nil.
func variablesByName(written any) map[string]any {
	variables := map[string]any{}
	for _, entry := range textsOf(written) {
		if name, value, hasValue := strings.Cut(entry, "="); hasValue {
			variables[name] = value
		} else {
			variables[name] = nil
		}
	}
	return variables
}

// hostList takes a list of HOST=ADDRESS, or a map from each host to one address or several.
func hostList(written any) (entries []any) {
	hosts, isMap := written.(map[string]any)
	if !isMap {
		return listOf(written)
	}
	for _, host := range slices.Sorted(maps.Keys(hosts)) {
		for _, address := range textsOf(hosts[host]) {
			entries = append(entries, host+"="+address)
		}
	}
	return entries
}

func longBuild(written any) any {
	if context, isShort := written.(string); isShort {
		return map[string]any{"context": context}
	}
	return written
}

// optionsByName takes a map, or a list of names that each get the plain options.
func optionsByName(written any, plain map[string]any) map[string]any {
	if options, isMap := written.(map[string]any); isMap {
		return options
	}
	options := map[string]any{}
	for _, name := range textsOf(written) {
		options[name] = maps.Clone(plain)
	}
	return options
}
