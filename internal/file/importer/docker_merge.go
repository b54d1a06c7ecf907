package importer

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// mergeMaps lays one map over another, which it changes, by the rules of the
// Compose Specification. keys lead to the two from the top of their files.
func mergeMaps(under, over map[string]any, keys ...string) (map[string]any, error) {
	if under == nil {
		return over, nil
	}
	for _, key := range slices.Sorted(maps.Keys(over)) {
		var err error
		if under[key], err = mergeValues(under[key], over[key], append(slices.Clip(keys), key)); err != nil {
			return nil, err
		}
	}
	return under, nil
}

func mergeValues(under, over any, keys []string) (any, error) {
	if under == nil {
		return over, nil
	}
	// The first two keys are a section and a name in it, such as services and web.
	inEntry := strings.Join(keys[min(2, len(keys)):], ".")
	switch inEntry {
	case "command", "entrypoint", "healthcheck.test":
		return over, nil
	case "environment", "labels", "annotations", "sysctls", "build.args", "build.labels", "build.additional_contexts", "deploy.labels":
		variables := variablesByName(under)
		maps.Copy(variables, variablesByName(over))
		return variables, nil
	// Each of the rest has a short form, which is made long.
	case "env_file", "label_file", "tmpfs", "dns", "dns_opt", "dns_search":
		under, over = listOf(under), listOf(over)
	case "extra_hosts", "build.extra_hosts":
		under, over = hostList(under), hostList(over)
	case "build":
		under, over = longBuild(under), longBuild(over)
	case "depends_on":
		plain := map[string]any{"condition": "service_started", "required": "true"}
		under, over = optionsByName(under, plain), optionsByName(over, plain)
	case "networks", "models":
		under, over = optionsByName(under, map[string]any{}), optionsByName(over, map[string]any{})
	}
	if over == nil {
		return under, nil
	}
	switch under := under.(type) {
	case map[string]any:
		if over, isMap := over.(map[string]any); isMap {
			return mergeMaps(under, over, keys...)
		}
		// A limit is one number, or a map of soft and hard.
		if !strings.HasPrefix(inEntry, "ulimits.") {
			return nil, fmt.Errorf("cannot override %s, which is a map; write a map, or mark it !override", strings.Join(keys, "."))
		}
	case []any:
		if over, isList := over.([]any); isList {
			return withoutRepeats(slices.Concat(under, over)), nil
		}
		return nil, fmt.Errorf("cannot override %s, which is a list; write a list, or mark it !override", strings.Join(keys, "."))
	}
	return over, nil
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
