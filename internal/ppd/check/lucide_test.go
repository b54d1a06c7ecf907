package check

import (
	"os"
	"slices"
	"strings"
	"testing"
)

// After an upgrade of lucide-react-native in ../package.json, run this with UPDATE_ICONS=1.
func TestShippedIcons(t *testing.T) {
	dir := t.TempDir()
	linkPackage(t, dir, "lucide-react-native")
	licence, err := os.ReadFile(findInstalled(dir, "lucide-react-native/LICENSE"))
	must(t, err)
	exported, isExported := iconsOfTypes(findInstalled(dir, lucideTypes)), map[string]bool{}
	for _, name := range exported {
		isExported[name] = true
	}
	slices.Sort(exported)
	icons := strings.Join(slices.DeleteFunc(slices.Clone(exported), func(name string) bool { return !isExported["Lucide"+name] }), "\n")
	if all := slices.Sorted(slices.Values(withAliases(icons))); !slices.Equal(all, exported) {
		t.Fatalf("with their aliases there are %d names, and Lucide exports %d", len(all), len(exported))
	}
	want := string(licence) + iconsHeading + icons + "\n"
	if os.Getenv("UPDATE_ICONS") != "" {
		must(t, os.WriteFile("lucide.txt", []byte(want), 0o644))
	} else if shippedIcons != want {
		t.Error("lucide.txt is stale; run this test with UPDATE_ICONS=1")
	}
}
