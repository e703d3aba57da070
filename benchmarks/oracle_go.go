// Write go/types' answer for every named call in a module, for the uses of a sample of its symbols, or its errors.
// Dependencies need not be fetched: what passes through them is left unjudged.
//
// Usage: go run oracle_go.go calls ROOT | gzip > truth/NAME.jsonl.gz
//
//	go run oracle_go.go uses ROOT | gzip > truth/NAME.uses.jsonl.gz
//	go run oracle_go.go errors ROOT
package main

import (
	"encoding/json"
	"errors"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"math/rand"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const sampled = 300

var (
	root, module string
	fset         = token.NewFileSet()
	imported     = map[string]*types.Package{}
	parsed       = map[string]*ast.File{}
	info         = &types.Info{Uses: map[*ast.Ident]types.Object{}}
	files        []*ast.File
	output       = json.NewEncoder(os.Stdout)
)

// importer reads the module's packages and the standard library's from source, without their bodies.
type importer struct{ underTest *types.Package }

func (i importer) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	if i.underTest != nil && path == i.underTest.Path() {
		return i.underTest, nil
	}
	if _, known := imported[path]; !known {
		imported[path] = nil
		folder := filepath.Join(build.Default.GOROOT, "src", path)
		if rest, inside := strings.CutPrefix(path+"/", module+"/"); inside {
			folder = filepath.Join(root, rest)
		} else if _, err := os.Stat(folder); err != nil {
			folder = filepath.Join(root, "vendor", path)
		}
		if found, err := build.ImportDir(folder, 0); err == nil {
			config := types.Config{Importer: importer{}, IgnoreFuncBodies: true, FakeImportC: true, Error: func(error) {}}
			imported[path], _ = config.Check(path, fset, parse(folder, found.GoFiles, found.CgoFiles), nil)
		}
	}
	if imported[path] == nil {
		return nil, errors.New("not fetched")
	}
	return imported[path], nil
}

func parse(folder string, lists ...[]string) (found []*ast.File) {
	for _, name := range slices.Concat(lists...) {
		path := filepath.Join(folder, name)
		if parsed[path] == nil {
			parsed[path], _ = parser.ParseFile(fset, path, nil, parser.SkipObjectResolution)
		}
		found = append(found, parsed[path])
	}
	return found
}

func check(path string, sources []*ast.File, underTest *types.Package) *types.Package {
	config := types.Config{Importer: importer{underTest}, FakeImportC: true, Error: func(error) {}}
	if os.Args[1] == "errors" {
		config.Error = func(err error) {
			at, _ := placeOf(err.(types.Error).Pos)
			output.Encode(at)
		}
	}
	checked, _ := config.Check(path, fset, sources, info)
	files = append(files, sources...)
	return checked
}

type place struct {
	path string
	line int
}

func (p place) MarshalJSON() ([]byte, error) { return json.Marshal([]any{p.path, p.line}) }

func placeOf(pos token.Pos) (place, bool) {
	position := fset.PositionFor(pos, false)
	path, inside := strings.CutPrefix(position.Filename, root+"/")
	return place{path, position.Line}, inside
}

func nameOf(callee ast.Expr) *ast.Ident {
	switch callee := ast.Unparen(callee).(type) {
	case *ast.Ident:
		return callee
	case *ast.SelectorExpr:
		return callee.Sel
	case *ast.IndexExpr:
		return nameOf(callee.X)
	case *ast.IndexListExpr:
		return nameOf(callee.X)
	}
	return nil
}

// A call of anything but a function of the module has no targets, so an edge there is wrong.
func writeCall(node ast.Node) bool {
	call, isCall := node.(*ast.CallExpr)
	if !isCall || info.Uses[nameOf(call.Fun)] == nil {
		return true
	}
	name := nameOf(call.Fun)
	targets := []place{}
	if function, isFunction := info.Uses[name].(*types.Func); isFunction {
		if target, inside := placeOf(function.Pos()); inside {
			targets = append(targets, target)
		}
	}
	at, _ := placeOf(name.Pos())
	output.Encode(map[string]any{"path": at.path, "from": at.line, "line": at.line, "name": name.Name, "targets": targets})
	return true
}

// isSymbol leaves out locals, packages, labels, embedded fields and what a function declares.
func isSymbol(object types.Object) bool {
	if _, inside := placeOf(object.Pos()); !inside {
		return false
	}
	variable, isVariable := object.(*types.Var)
	if _, isFunction := object.(*types.Func); isFunction || (isVariable && variable.IsField() && !variable.Embedded()) {
		for _, declaration := range parsed[fset.File(object.Pos()).Name()].Decls {
			if declaration.Pos() <= object.Pos() && object.Pos() < declaration.End() {
				if function, isFunction := declaration.(*ast.FuncDecl); isFunction {
					return function.Name.Pos() == object.Pos()
				}
				return declaration.(*ast.GenDecl).Tok == token.TYPE
			}
		}
	}
	return object.Parent() == object.Pkg().Scope()
}

func writeUses() {
	uses, byName := map[token.Pos][]place{}, map[string][]place{}
	var symbols []types.Object
	for _, file := range files {
		ast.Inspect(file, func(node ast.Node) bool {
			name, _ := node.(*ast.Ident)
			object := info.Uses[name]
			if variable, isVariable := object.(*types.Var); object == nil || (isVariable && variable.Embedded()) {
				return true
			}
			at, _ := placeOf(name.Pos())
			byName[name.Name] = append(byName[name.Name], at)
			if uses[object.Pos()] == nil && isSymbol(object) {
				symbols = append(symbols, object)
			}
			uses[object.Pos()] = append(uses[object.Pos()], at)
			return true
		})
	}
	order := rand.New(rand.NewSource(0)).Perm(len(symbols))
	for _, index := range order[:min(sampled, len(order))] {
		symbol := symbols[index]
		own := slices.Compact(uses[symbol.Pos()])
		namesakes := slices.DeleteFunc(slices.Clone(byName[symbol.Name()]), func(at place) bool { return slices.Contains(own, at) })
		at, _ := placeOf(symbol.Pos())
		output.Encode(map[string]any{"path": at.path, "line": at.line, "name": symbol.Name(), "uses": own, "namesakes": slices.Compact(namesakes)})
	}
}

func main() {
	root, _ = filepath.Abs(os.Args[2])
	manifest, err := os.ReadFile(filepath.Join(root, "go.mod"))
	if err != nil {
		panic(err)
	}
	module = string(regexp.MustCompile(`(?m)^module\s+(\S+)`).FindSubmatch(manifest)[1])
	build.Default.GOOS, build.Default.GOARCH, build.Default.CgoEnabled = "linux", "amd64", true
	filepath.WalkDir(root, func(folder string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() {
			return nil
		}
		_, noModule := os.Stat(filepath.Join(folder, "go.mod"))
		if name := entry.Name(); folder != root && (noModule == nil || name == "vendor" || name == "testdata" || name[0] == '.') {
			return filepath.SkipDir
		}
		if found, err := build.ImportDir(folder, 0); err == nil {
			path := module + strings.TrimPrefix(folder, root)
			checked := check(path, parse(folder, found.GoFiles, found.CgoFiles, found.TestGoFiles), nil)
			check(path+"_test", parse(folder, found.XTestGoFiles), checked)
		}
		return nil
	})
	switch os.Args[1] {
	case "uses":
		writeUses()
	case "calls":
		for _, file := range files {
			ast.Inspect(file, writeCall)
		}
	}
}
