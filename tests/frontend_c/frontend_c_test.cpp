#include "fixture.h"

namespace quern::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

TEST_F(FrontendC, ConversionsAreExplicit) {
  EXPECT_EQ(translate("x = i / u + 0.1f;"), "x=r8([r4([u4(i)/u])+0.1_4]);");
  EXPECT_EQ(translate("i = !x + (i < j);"), "i=[i4(![x/=0.0_8])+i4([i<j])];");
  EXPECT_EQ(translate("u = ~u >> 2 % 3;"), "u=shr(xor(u,4294967295),2);");
  EXPECT_EQ(translate("char c = 0; c += x;"), "c=0; c=i1([r8(c)+x]);");
}

TEST_F(FrontendC, MemoryIsNamedOrBased) {
  EXPECT_EQ(translate("g[i][j] = p[i * n + j];"), "g(j,i)={p;[[i*n]+j];8};");
  EXPECT_FALSE(variable("g").storage->escapes);
  EXPECT_EQ(translate("t[i].v[j] = s.n;"), "{[&t+8];j,i;8,32}=r8({&s;;});");
  EXPECT_FALSE(variable("t").storage->escapes);
  EXPECT_EQ(translate("p = g[i]; z = q - p;"), "p=&g(0,i); z=u8([[i8(q)-i8(p)]/8]);");
  EXPECT_TRUE(variable("g").storage->escapes);
  EXPECT_EQ(translate("t[i] = s;"), "{&t;i;32}=s;");
}

TEST_F(FrontendC, VariableLengthsMustKeepTheirValues) {
  EXPECT_EQ(translate("n++; double (*a)[n] = (void *)p; a[i][j] = 0;"),
            "n=[n+1]; a=p; {a;j,i;8,[i8(n)*8]}=0.0_8;");
  EXPECT_THAT(translate("double (*a)[n] = (void *)p; n++; a[i][j] = 0;"), HasSubstr("opaque<"));
  EXPECT_THAT(translate("double (*a)[n] = (void *)p; { int n = 1; a[i][j] = n; }"),
              HasSubstr("opaque<"));
}

TEST_F(FrontendC, EffectsBecomeStatements) {
  EXPECT_EQ(translate("p[i++] = *q++;"), "{p;i;8}={q;;}; i=[i+1]; q=[q+8];");
  EXPECT_EQ(translate("i = j = n;"), "j=n; i=j;");
  EXPECT_EQ(translate("j = pure(i++);"), "quern_t1=i; i=[i+1]; j=@pure((quern_t1));");
  EXPECT_EQ(translate("p[pure(i)] += 1;"),
            "quern_t1=@pure((i)); {p;quern_t1;8}=[{p;quern_t1;8}+1.0_8];");
}

TEST_F(FrontendC, ConditionalOperandsWaitUnlessTheyAreSafe) {
  EXPECT_EQ(translate("if (i && j) n = 0;"), "if [[i/=0]&[j/=0]] {n=0;}");
  EXPECT_EQ(translate("if (i && n / i) n = 0;"), "if [i/=0] {if [[n/i]/=0] {n=0;}}");
  EXPECT_EQ(translate("n = i < j ? i : j;"), "n=min(i,j);");
  EXPECT_EQ(translate("x = *p > x ? *p : x;"), "if [{p;;}>x] {x={p;;};}");
  EXPECT_EQ(translate("x = x > *p ? x : *p;"), "if ![x>{p;;}] {x={p;;};}");
}

TEST_F(FrontendC, CallsInAnUnknownOrderAreUnknown) {
  EXPECT_EQ(translate("i = pure(1) - pure(2) + next();"), "i=[[@pure(1)-@pure(2)]+@next()];");
  EXPECT_EQ(translate("i = next() - next();"), "i=[?next()-?next()];");
  EXPECT_EQ(translate("counter += next();"), "counter=[counter+?next()];");
  EXPECT_TRUE(procedure("next").escapes);
}

TEST_F(FrontendC, LoopsThatCount) {
  EXPECT_EQ(translate("for (i = 0; n > i; ++i);"), "do i=0,[i8(n)-1],1 {}");
  EXPECT_EQ(translate("for (i = n; i >= 0; i -= 2);"), "do i=n,0,-2 {}");
  EXPECT_EQ(translate("for (i = 0; i != n; i++);"), "do i=0,[i8(n)-1],1 {}");
  EXPECT_EQ(translate("for (u = 9; u > 0; u--);"), "do u=9,1,-1 {}");
  EXPECT_EQ(translate("for (i = 0; i < n; i += j);"), "do i=0,[i8(n)-1],max(j,1) {}");
  EXPECT_EQ(translate("for (i = 0, j = 1; i < n; i++, j += 2);"),
            "j=1; do i=0,[i8(n)-1],1 {j=[j+2];}");
  EXPECT_EQ(translate("while (i < n) { *p = 0; i++; }"), "do i=i,[i8(n)-1],1 {{p;;}=0.0_8;}");
  EXPECT_EQ(translate("for (; u != 7; u++);"), "do quern_t1=0,[i8([7-u])-1],1 {u=[u+1];}");
  EXPECT_EQ(translate("memset(p, 0, n * sizeof *p);"),
            "do quern_t1=0,[i8(n)-1],1 {{p;quern_t1;8}=0.0_8;}");
}

TEST_F(FrontendC, LoopsThatMayWrapDoNotCount) {
  for (const char *loop :
       {"for (; u >= 0; u--);", "for (; u != 7; u += 2);", "for (; i != n; i++) if (j) break;",
        "for (i = 0; i < z; i++) if (j) break;", "for (i = 0; i < n; i--);",
        "for (char c = 0; c < n; c++);", "for (i = 0; i < pure(n); i++);",
        "for (i = 0; i < n; i += j) j--;"})
    EXPECT_THAT(translate(loop), HasSubstr("while")) << loop;
}

TEST_F(FrontendC, ASiteCoversTheWholeStatement) {
  for (const std::string loop :
       {"for (int k = 0; k < n; k++) if (k) x = 1; else x = 2\n# 7 \"b.c\"\n ;",
        "for (i = 0; i < n; i++) { }", "for (i = 0; i < n; i++) do x++; while (0);"}) {
    translate(loop + " ;");
    const ir::LoopSite site = *procedure().body.front().as<ir::Loop>()->site;
    EXPECT_EQ(sources.front().text.substr(site.begin, site.end - site.begin), loop);
  }
  translate("for (j++, i = 0; i < n; i++);");
  EXPECT_FALSE(procedure().body.back().as<ir::Loop>()->site);
}

TEST_F(FrontendC, JumpsBecomeGotos) {
  EXPECT_EQ(translate("switch (i) { case 1: j = 1; default: break; }"),
            "if [i==1] {goto L3;} goto L2; L3: j=1; L2: goto L1; L1:");
  EXPECT_THAT(translate("goto in; for (i = 0; i < n; i++) { in: x = 0; }"),
              StartsWith("opaque<a jump into a construct>"));
}

TEST_F(FrontendC, WhatIsNotExactIsOpaque) {
  for (const char *code :
       {"volatile int v; v = 1;", "static _Thread_local int v; i = v;", "long double v; v = x;",
        "struct { int b : 3; } v; v.b = 1;", "union { int a; float b; } v; v.a = 1;",
        "struct __attribute__((packed)) { char c; double d; } v; v.d = 1;", "__asm__(\"\");",
        "((int (*)(int, ...))p)(1);"})
    EXPECT_THAT(translate(code), StartsWith("opaque<")) << code;
  EXPECT_EQ(translate("x = (long double)i;"),
            "opaque<a value of type 'long double'> reads(x,i) writes(x);");
}

TEST_F(FrontendC, ErrnoMakesTheLibraryImpure) {
  EXPECT_EQ(translate("x = sqrt(x);"), "x=sqrt(x);");
  EXPECT_EQ(translate("int *__errno_location(void); x = sqrt(x); i = *__errno_location();"),
            "x=?sqrt((x)); i={?__errno_location();;};");
}

TEST_F(FrontendC, NamesResolveAcrossFiles) {
  add("int shared[2] = {1, 2}; static int own; static void h(void) {}\n"
      "void g(int a) { own = shared[0]; } void old(a) float a; {}");
  read("extern int shared[2]; static int own; void g(int);\n"
       "main() { g(own + shared[1]); h(); old(1.0); }");
  EXPECT_EQ(body("main"), "@g([own+shared(1)]); ?h(); ?old(1.0_8);");
  EXPECT_EQ(procedure("main").kind, ir::ProcedureKind::Main);
  EXPECT_TRUE(procedure("old").escapes);
  EXPECT_EQ(variable("shared", "main").storage, variable("shared", "g").storage);
  EXPECT_EQ(describe(variable("shared", "main")), "i4(0:1) common shared = 1,2");
  EXPECT_NE(variable("own", "main").storage, variable("own", "g").storage);
}

TEST_F(FrontendC, InitializersLetAddressesEscape) {
  read("int a; int *p = &a; static void g(void) {} void (*h)(void) = g; void f(void) { a = 1; }");
  EXPECT_TRUE(variable("a").storage->escapes);
  EXPECT_TRUE(procedure("g").escapes);
}

TEST_F(FrontendC, AnErrorCostsOnlyItsFunction) {
  read("static int a, b; void g(void) { int nested(void) { return a; } }\n"
       "void f(void) { a = b; }");
  EXPECT_FALSE(procedure("g").unmodelled.empty());
  EXPECT_TRUE(variable("a").storage->escapes);
  EXPECT_FALSE(variable("b").storage->escapes);
}

TEST_F(FrontendC, AnErrorOutsideFunctionsCostsTheFile) {
  add("# 5 \"b.c\"\nint a = ;");
  EXPECT_THAT(readAdded(), ElementsAre(StartsWith("b.c:5: ")));
}

TEST_F(FrontendC, SetjmpFreezesItsCaller) {
  translate("int _setjmp(void *); _setjmp(p);");
  EXPECT_FALSE(procedure().frozen.empty());
  EXPECT_FALSE(procedure().unmodelled.empty());
}

TEST_F(FrontendC, OpenMPCountsOnlyWhenItIsOn) {
  const std::string text = "int a[9], n, own;\n#pragma omp threadprivate(own)\nvoid f(void) {\n"
                           "#pragma omp parallel for num_threads(n)\n"
                           "for (int i = 0; i < 9; i++) a[i] = own; }";
  read(text);
  EXPECT_EQ(body(), "do i=0,8,1 {a(i)=own;}");
  program = {};
  sources.front().openmp = true;
  readAdded();
  EXPECT_THAT(body(), StartsWith("opaque<an OpenMP construct> reads(n,i,a,own"));
  EXPECT_FALSE(variable("own").unmodelled.empty());
}

TEST_F(FrontendC, OpenMPConstructsTellWhatIsInThem) {
  add("int a[9], n, s; void f(void) { int i, t;\n"
      "#pragma omp parallel num_threads(n) default(shared)\n{\n"
      "#pragma omp for private(t) reduction(+:s) schedule(dynamic, n) nowait\n"
      "for (i = 0; i < 9; i++) { t = a[i]; s += t; }\n"
      "#pragma omp barrier\n"
      "#pragma omp critical(one)\nn = 1;\n} }")
      .openmp = true;
  readAdded();
  const auto constructOf = [](const ir::Stmt &stmt) {
    return stmt.as<ir::OpaqueStmt>()->construct.value();
  };
  const ir::Construct region = constructOf(procedure().body.front());
  EXPECT_EQ(describe(region), "parallel num_threads(n) default(shared)");
  ASSERT_EQ(region.body.size(), 3);
  const ir::Construct loop = constructOf(region.body[0]);
  EXPECT_EQ(region.body[0].location.line, 4);
  EXPECT_EQ(describe(loop), "do private(t) reduction(+:s) schedule(dynamic:n) nowait() private(i)");
  EXPECT_EQ(describe(loop.body), "do i=0,8,1 {t=a(i); s=[s+t];}");
  EXPECT_EQ(describe(constructOf(region.body[1])), "barrier");
  EXPECT_EQ(describe(constructOf(region.body[2])), "critical name(one)");
}

} // namespace
} // namespace quern::test
