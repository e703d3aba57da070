// Writes javac's answer for every named call in a Java tree, and for the uses of a sample of its types and fields.
// Usage: java OracleJava.java ROOT truth/NAME [CLASSPATH], which writes NAME.jsonl.gz and NAME.uses.jsonl.gz.
// `java -Donly=REGEX` keeps the paths that start so, for a tree that holds two copies of a class.
// What javac cannot type, for want of a dependency, is left out.

import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.io.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import java.util.regex.*;
import java.util.zip.GZIPOutputStream;
import javax.lang.model.element.*;
import javax.lang.model.type.TypeKind;
import javax.tools.*;

public class OracleJava extends TreePathScanner<Void, Void> {
    static final int SAMPLE = 150;

    record Place(String path, long line) {
        public String toString() {
            return "[\"" + path + "\"," + line + "]";
        }
    }

    record Use(Place place, Element element) {}

    final Path root;
    final Trees trees;
    final Map<Element, Place> declared = new LinkedHashMap<>();
    final List<Use> calls = new ArrayList<>();
    final Map<String, List<Use>> usesByName = new HashMap<>();
    CompilationUnitTree unit;
    String path, text;

    OracleJava(Path root, Trees trees) {
        this.root = root;
        this.trees = trees;
    }

    public static void main(String[] args) throws IOException {
        Path root = Path.of(args[0]).toRealPath();
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        String wanted = System.getProperty("only", "") + ".*(?<!module-info)\\.java";
        var sources = Files.walk(root).filter(file -> root.relativize(file).toString().matches(wanted)).sorted();
        var files = compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8);
        var options = List.of("-proc:none", "-XDshould-stop.ifError=FLOW", "-cp", args.length > 2 ? args[2] : "");
        var task = (JavacTask) compiler.getTask(
                null, files, problem -> {}, options, null, files.getJavaFileObjectsFromPaths(sources.toList()));
        var units = task.parse();
        task.analyze();
        var oracle = new OracleJava(root, Trees.instance(task));
        for (var unit : units) {
            oracle.read(unit);
        }
        oracle.writeCalls(args[1] + ".jsonl.gz");
        oracle.writeUses(args[1] + ".uses.jsonl.gz");
    }

    void read(CompilationUnitTree next) throws IOException {
        unit = next;
        path = root.relativize(Path.of(unit.getSourceFile().toUri())).toString();
        text = unit.getSourceFile().getCharContent(true).toString();
        scan(unit, null);
    }

    long start(Tree tree) {
        return trees.getSourcePositions().getStartPosition(unit, tree);
    }

    long end(Tree tree) {
        return trees.getSourcePositions().getEndPosition(unit, tree);
    }

    Place at(long offset) {
        return new Place(path, unit.getLineMap().getLineNumber(offset));
    }

    /** Notes the line of a declaration's name. What the compiler made up has no end. */
    void declare(Tree tree, ModifiersTree modifiers, CharSequence name) {
        Element element = trees.getElement(getCurrentPath());
        Matcher word = Pattern.compile("\\b" + Pattern.quote(name.toString()) + "\\b").matcher(text);
        if (element != null && end(tree) >= 0 && word.find((int) Math.max(start(tree), end(modifiers)))) {
            declared.putIfAbsent(element, at(word.start()));
        }
    }

    void use(Tree tree, CharSequence name) {
        Element element = trees.getElement(getCurrentPath());
        if (element == null || end(tree) < 0 || element.asType().getKind() == TypeKind.ERROR) {
            return;
        }
        var use = new Use(at(end(tree) - 1), element);
        usesByName.computeIfAbsent(name.toString(), key -> new ArrayList<>()).add(use);
        boolean isCalled = getCurrentPath().getParentPath().getLeaf() instanceof MethodInvocationTree call
                && call.getMethodSelect() == tree;
        if (isCalled && element.getKind() == ElementKind.METHOD) {
            calls.add(use);
        }
    }

    public Void visitClass(ClassTree tree, Void none) {
        if (!tree.getSimpleName().isEmpty()) {
            declare(tree, tree.getModifiers(), tree.getSimpleName());
        }
        return super.visitClass(tree, none);
    }

    public Void visitMethod(MethodTree tree, Void none) {
        declare(tree, tree.getModifiers(), tree.getName());
        return super.visitMethod(tree, none);
    }

    public Void visitVariable(VariableTree tree, Void none) {
        if (getCurrentPath().getParentPath().getLeaf() instanceof ClassTree) {
            declare(tree, tree.getModifiers(), tree.getName());
        }
        return super.visitVariable(tree, none);
    }

    public Void visitIdentifier(IdentifierTree tree, Void none) {
        use(tree, tree.getName());
        return null;
    }

    public Void visitMemberSelect(MemberSelectTree tree, Void none) {
        use(tree, tree.getIdentifier());
        return super.visitMemberSelect(tree, none);
    }

    void writeCalls(String file) throws IOException {
        try (var out = open(file)) {
            for (Use call : calls) {
                Place target = declared.get(call.element);
                out.printf("{\"path\":\"%s\",\"from\":%d,\"line\":%2$d,\"name\":\"%s\",\"targets\":[%s]}\n",
                        call.place.path, call.place.line, call.element.getSimpleName(), target == null ? "" : target);
            }
        }
    }

    void writeUses(String file) throws IOException {
        var candidates = new ArrayList<>(declared.keySet());
        candidates.removeIf(each -> each instanceof ExecutableElement || !usesByName.containsKey(nameOf(each)));
        Collections.shuffle(candidates, new Random(0));
        try (var out = open(file)) {
            for (Element symbol : candidates.subList(0, Math.min(SAMPLE, candidates.size()))) {
                Set<Place> uses = new LinkedHashSet<>(), namesakes = new LinkedHashSet<>();
                for (Use use : usesByName.get(nameOf(symbol))) {
                    Element meant = use.element;
                    meant = meant.getKind() == ElementKind.CONSTRUCTOR ? meant.getEnclosingElement() : meant;
                    (meant.equals(symbol) ? uses : namesakes).add(use.place);
                }
                namesakes.removeAll(uses);
                Place place = declared.get(symbol);
                out.printf("{\"name\":\"%s\",\"path\":\"%s\",\"line\":%d,\"uses\":%s,\"namesakes\":%s}\n",
                        nameOf(symbol), place.path, place.line, uses, namesakes);
            }
        }
    }

    static String nameOf(Element element) {
        return element.getSimpleName().toString();
    }

    static PrintWriter open(String file) throws IOException {
        return new PrintWriter(new GZIPOutputStream(new FileOutputStream(file)), false, StandardCharsets.UTF_8);
    }
}
