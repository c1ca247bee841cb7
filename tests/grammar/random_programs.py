"""Seeded generators of C++ programs with no undefined behaviour. Each program defines `long long t(int x)`."""

INTEGERS = {
    "bool": 1, "char": 8, "signed char": 8, "unsigned char": 8, "short": 16, "unsigned short": 16,
    "int": 32, "unsigned": 32, "long": 64, "unsigned long": 64, "long long": 64, "unsigned long long": 64,
}  # fmt: skip
LITERALS = ["0", "1", "-1", "3u", "255", "'a'", "true", "0x80000000", "2147483648", "5ul", "-7ll", "0xffffu", "40000"]


def program(declarations, statements):
    """`note(v)` mixes a value into the result, so that every value and their order count."""
    return "\n".join(
        [
            "#define note(...) (h = h * 1000003 + (unsigned long long)(long long)(__VA_ARGS__))",
            *declarations,
            "HD long long t(int x) { unsigned long long h = 0;",
            *statements,
            "return h; }",
        ]
    )


def expression(rng, names, depth):
    if depth == 0:
        return rng.choice(names if rng.random() < 0.7 else LITERALS)
    a, b, c = (expression(rng, names, rng.randrange(depth)) for _ in range(3))
    return rng.choice(
        [
            f"({a} {rng.choice(['+', '-', '*', '&', '|', '^', '<', '>=', '==', '&&', '||'])} {b})",
            f"({a} {rng.choice(['+', '-', '*', '<'])} {b})",
            f"({a} {rng.choice('/%')} (({b} & 7) + 1))",
            f"({a} {rng.choice(['<<', '>>'])} ({b} & 15))",
            f"({rng.choice('-~!+')}({a}))",
            f"({a} ? {b} : {c})",
            f"(({rng.choice(list(INTEGERS))}){a})",
            f"((short)(({a} & 1023) * {rng.choice(['0.75f', '-1.5'])}))",
            f"sizeof({a} + {b})",
        ]
    )


def statement(rng, names, depth, in_loop=False):
    value, target = expression(rng, names, 3), rng.choice(names)
    simple = [
        f"{target} {rng.choice(['=', '+=', '-=', '*=', '^=', '|='])} {value};",
        f"note({target} {rng.choice(['=', '+=', '>>='])} {value} & 7);",
        f"note({value});",
        f"if ({value}) {rng.choice(['break', 'continue'])};" if in_loop else f"note({target});",
    ]
    if depth == 0 or rng.random() < 0.5:
        return rng.choice(simple)
    kind = rng.choice(["if", "for", "do", "switch", "lambda"])
    loops = kind in ("for", "do") or (in_loop and kind != "lambda")
    a, b = (" ".join(statement(rng, names, depth - 1, loops) for _ in range(2)) for _ in range(2))
    return {
        "if": f"if ({value}) {{ {a} }} else {{ {b} }}",
        "for": f"for (int i = 0; i < 3; ++i) {{ {a} note(i); }}",
        "do": f"{{ int i = 0; do {{ {a} }} while (++i < 2); }}",
        "switch": f"switch ({value} & 3) {{ case 0: {a} default: {b} break; case 2: note(5); }}",
        "lambda": f"[&] {{ {a} if ({value}) return; {b} }}();",
    }[kind]


def arithmetic(rng):
    """Conversions, promotions and control flow, on variables and bit fields."""
    types = rng.choices(list(INTEGERS), k=7)
    fields = "".join(f"{each} f{at} : {rng.randint(1, min(INTEGERS[each], 32))};" for at, each in enumerate(types[4:]))
    names = [f"v{at}" for at in range(4)] + [f"s.f{at}" for at in range(3)]
    setup = [f"{each} v{at} = x * {rng.randint(-99999, 99999)};" for at, each in enumerate(types[:4])]
    body = [statement(rng, names, 2) for _ in range(6)]
    return program([f"struct S {{ {fields} }};"], [*setup, "S s{};", *body, *(f"note({each});" for each in names)])


def layout(rng):
    """Sizes, alignments and offsets, and that members keep their values, with bases, packing and bit fields."""
    declarations, statements, members, ancestors = [], [], {}, {}
    for name in (f"S{at}" for at in range(6)):
        key = rng.choice(["struct"] * 5 + ["union"])
        bases = [each for each in ancestors if ancestors[each] and key == "struct" and rng.random() < 0.25]
        bases = [
            each for each in bases if not any(ancestors[each] & ancestors[other] for other in bases if other != each)
        ]
        packing = rng.choice([""] * 5 + ["attribute", "1", "2", "4"]) if not bases else ""
        fields, own = [], []
        for at in range(rng.choice([0, 0, 1, 2, 3, 4])):
            field, type = f"{name.lower()}_{at}", rng.choice(list(INTEGERS))
            kind = rng.choice(["plain", "plain", "bits", "bits", "gap", "array", "aligned", "class", "class"])
            if kind == "class" and members and key == "struct" and not packing:
                inner = rng.choice(list(members))
                is_after_bits = fields and ":" in fields[-1]  # GCC then puts an empty member in the last, partial byte
                fields.append(f"{rng.choice(['', '[[no_unique_address]]' * (not is_after_bits)])} {inner} {field};")
                own += [f"{field}.{each}" for each in members[inner]]
                statements.append(f"{{ {name} o; note((char*)&o.{field} - (char*)&o); }}")
            elif kind == "gap":
                fields.append(f"{type} : {rng.randint(0, INTEGERS[type])};")
            else:
                suffix = {"bits": f": {rng.randint(1, INTEGERS[type])}", "array": "[3]"}.get(kind, "")
                fields.append(f"{'alignas(16)' * (kind == 'aligned')} {type} {field} {suffix};")
                own.append(field + "[2]" * (kind == "array"))
        extra = (
            rng.choice(["", "", f"HD {name}() {{}}", "HD virtual void f() {}"])
            if key == "struct" and not packing
            else ""
        )
        attribute = "__attribute__((packed))" * (packing == "attribute")
        text = f"{key} {attribute} {name} {':' * bool(bases)} {', '.join(bases)} {{ {' '.join(fields)} {extra} }};"
        declarations.append(f"#pragma pack({packing})\n{text}\n#pragma pack()" if packing.isdigit() else text)
        members[name] = own[:1] if key == "union" else own + [each for base in bases for each in members[base]]
        ancestors[name] = {name}.union(*(ancestors[each] for each in bases)) if key == "struct" else set()
        writes = "".join(f"o.{each} = x * {rng.randint(1, 10**15)}l;" for each in members[name])
        reads = "".join(f"note(copy.{each});" for each in members[name])
        shifts = "".join(f"note((char*)({each}*)&o - (char*)&o);" for each in bases)
        statements.append(f"{{ {name} o; {writes} {name} copy = o; {reads} {shifts} }}")
        statements.append(f"note(sizeof({name})); note(alignof({name}));")
    return program(declarations, statements)


def lifetimes(rng):
    """Which constructors, assignments and destructors run, and in what order."""
    special = {
        "copy": "HD T(const T& o) : log(o.log), v(o.v + 1) { mark(1); }",
        "move": "HD T(T&& o) : log(o.log), v(o.v + 2) { mark(2); }",
        "assign": "HD T& operator=(const T& o) { v = o.v + 3; mark(3); return *this; }",
        "take": "HD T& operator=(T&& o) { v = o.v + 4; mark(4); return *this; }",
        "end": "HD ~T() { mark(5); }",
    }
    chosen = rng.choice([special, ["copy", "end"], ["copy", "assign"], ["end", "assign"], ["copy", "move", "assign"]])
    declarations = [
        "struct T { unsigned long long* log; int v; HD void mark(int n) { *log = *log * 31 + v * 8 + n; }",
        "HD T(unsigned long long* log, int v) : log(log), v(v) { mark(0); }",
        *(special[each] for each in chosen),
        "}; struct D : T { HD D(T t) : T(t) {} }; struct W { T a, b[2]; };",
        "HD T by_value(T t) { t.mark(6); return t; } HD T copied(const T& t) { return t; }",
        "HD T named(const T& t) { T r(t.log, t.v + 9); r.mark(7); return r; }",
        "HD const T& passed(const T& t) { return t; }",
    ]

    def value(depth):
        if depth == 0:
            return rng.choice(["a", "w.a", "w.b[1]", "std::move(a)", f"T(&h, {rng.randrange(50)})", "T{&h, x}"])
        inner, other = value(depth - 1), value(rng.randrange(depth))
        function = rng.choice(["by_value", "copied", "named", "passed", "T", "D", "static_cast<T>"])
        return rng.choice([f"{function}({inner})"] * 3 + [f"(x > {rng.choice([0, 9])} ? {inner} : T({other}))"])

    def use():
        made = value(rng.randrange(3))
        return rng.choice(
            [
                f"{{ T n = {made}; note(n.v); }}",
                f"{{ const T& n = T({made}); note(n.v); }}",
                f"a = {made};",
                f"{{ int v = ({made}).v; note(v); }}",
                f"if (x > {rng.choice([0, 9])} && ({made}).v) note(1);",
                f"{{ W n{{{made}, {{{value(1)}, a}}}}; W m = n; w = {rng.choice(['m', 'std::move(m)'])}; }}",
                f"for (int i = 0; i < 2; ++i) {{ T n = {made}; if (i) break; T m = n; continue; }}",
                "{ auto f = [a] { return a.v; }; auto g = f; int v = g(); note(v); }",
            ]
        )

    return program(declarations, ["{ T a(&h, 1); W w{a, {a, T(&h, 2)}};", *(use() for _ in range(8)), "}"])


def overloads(rng):
    """Which overload a call takes. Each call has its own line, to be dropped if the compiler refuses it."""
    numbers = ["int", "long", "double", "char", "unsigned", "bool", "const int&", "int&&", "int&", "E"]
    classes = ["A", "const A&", "B&", "B&&", "const B&", "A*", "const B*", "void*", "Box<int>", "Any"]
    generic = ["T", "T&", "const T&", "T&&", "T*", "const T*", "Box<T>", "const Box<T>&", "Box<T*>", "U", "U&&"]
    arguments = ["x", "1", "c", "'a'", "1.f", "2l", "e", "a", "b", "B()", "&b", "&a", "&c", "box", "Box<int*>()"]
    arity = rng.choice([1, 2])
    pool = rng.sample(numbers + classes + generic * 2, 9)
    signatures = {tuple(rng.choices(pool, k=arity)) for _ in range(8)}
    declarations = [
        "struct A {}; struct B : A {}; enum E { e }; template <class> struct Box {};",
        "struct Any { HD Any(int) {} HD Any(A) {} };",
    ]
    for at, parameters in enumerate(sorted(signatures)):
        used = [f"class {each}" for each in "TU" if any(each in parameter for parameter in parameters)]
        head = f"template <{', '.join(used)}>" if used else ""
        declarations.append(f"{head} HD int f({', '.join(parameters)}) {{ return {at + 1}; }}")
    calls = [f"note(f({', '.join(rng.choices(arguments, k=arity))}));" for _ in range(25)]
    return program(declarations, ["const int c = x; A a; B b; Box<int> box;", *calls])


GENERATORS = [arithmetic, layout, lifetimes, overloads]
