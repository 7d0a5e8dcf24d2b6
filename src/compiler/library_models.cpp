#include "compiler/library_models.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <limits>

namespace quern::compiler {
namespace {

/// `?` is the letter for the type. The body has the routine's accesses and roughly its work, but
/// not its arithmetic. An option or a scale factor is declared as an integer of one byte: see
/// Source::isModel.
struct Model {
  const char *name;
  const char *letters;
  /// Empty for a subroutine.
  const char *result;
  const char *arguments;
  const char *body;
};

// A vector is walked upward from its first byte whatever the sign of its increment.
constexpr Model Models[] = {
    {"?axpy", "sdcz", "", "n,s,x,ix,y,iy",
     "T s,x(0:*),y(0:*)\ndo i=0,n-1\ny(i*abs(iy))=y(i*abs(iy))*s/x(i*abs(ix))\nend do"},
    {"?scal", "sdcz", "", "n,s,x,ix",
     "T s,x(0:*)\ndo i=0,n-1\nx(i*abs(ix))=s/x(i*abs(ix))\nend do"},
    {"?copy", "sdcz", "", "n,x,ix,y,iy",
     "T x(0:*),y(0:*)\ndo i=0,n-1\ny(i*abs(iy))=x(i*abs(ix))\nend do"},
    {"?swap", "sdcz", "", "n,x,ix,y,iy",
     "T x(0:*),y(0:*),t\ndo "
     "i=0,n-1\nt=y(i*abs(iy))\ny(i*abs(iy))=x(i*abs(ix))\nx(i*abs(ix))=t\nend do"},
    {"?rot", "sd", "", "n,x,ix,y,iy,c,s",
     "T x(0:*),y(0:*),c,s,t\ndo i=0,n-1\nt=y(i*abs(iy))\ny(i*abs(iy))=c*x(i*abs(ix))\n"
     "x(i*abs(ix))=s*t\nend do"},
    {"?dot", "sd", "T", "n,x,ix,y,iy",
     "T x(0:*),y(0:*)\nr=0\ndo i=0,n-1\nr=r+x(i*abs(ix))*y(i*abs(iy))\nend do"},
    {"?dotc", "cz", "T", "n,x,ix,y,iy",
     "T x(0:*),y(0:*)\nr=0\ndo i=0,n-1\nr=r+x(i*abs(ix))*y(i*abs(iy))\nend do"},
    {"?dotu", "cz", "T", "n,x,ix,y,iy",
     "T x(0:*),y(0:*)\nr=0\ndo i=0,n-1\nr=r+x(i*abs(ix))*y(i*abs(iy))\nend do"},
    {"?nrm2", "sd", "T", "n,x,ix", "T x(0:*)\nr=0\ndo i=0,n-1\nr=r+x(i*abs(ix))\nend do"},
    {"?asum", "sd", "T", "n,x,ix", "T x(0:*)\nr=0\ndo i=0,n-1\nr=r+x(i*abs(ix))\nend do"},
    {"i?amax", "sdcz", "integer", "n,x,ix",
     "T x(0:*),t\nt=0\ndo i=0,n-1\nt=t+x(i*abs(ix))\nend do\nr=max(0,min(n,int(t)))"},
    {"?gemv", "sdcz", "", "op,m,n,s,a,la,x,ix,beta,y,iy",
     "T s,a(la,*),x(0:*),y(0:*),t\ninteger(1) op,beta\nt=s\n"
     "do j=1,n\ndo i=1,m\nt=t+a(i,j)\nend do\nend do\n"
     "do i=0,merge(n,m,op==78)-1\nt=t+x(i*abs(ix))\nend do\nif (m<1.or.n<1) return\n"
     "do i=0,merge(m,n,op==78)-1\nif (beta/=0) t=t+y(i*abs(iy))\ny(i*abs(iy))=t\nend do"},
    {"?ger", "sd", "", "m,n,s,x,ix,y,iy,a,la",
     "T s,a(la,*),x(0:*),y(0:*)\ndo j=1,n\ndo i=1,m\n"
     "a(i,j)=s*x((i-1)*abs(ix))*y((j-1)*abs(iy))/a(i,j)\nend do\nend do"},
    {"?gemm", "sdcz", "", "opa,opb,m,n,k,s,a,la,b,lb,beta,c,lc",
     "T s,a(la,*),b(lb,*),c(lc,*),t\ninteger(1) opa,opb,beta\nt=s\n"
     "do j=1,merge(k,m,opa==78)\ndo i=1,merge(m,k,opa==78)\nt=t+a(i,j)\nend do\nend do\n"
     "do j=1,merge(n,k,opb==78)\ndo i=1,merge(k,n,opb==78)\nt=t+b(i,j)\nend do\nend do\n"
     "do j=1,n\ndo i=1,m\nif (beta/=0) t=t+c(i,j)\nc(i,j)=t\ndo l=1,k/4\nend do\nend do\nend do"},
    {"?trsm", "sdcz", "", "side,up,op,diag,m,n,s,a,la,b,lb",
     "T s,a(la,*),b(lb,*),t\ninteger(1) side,up,op,diag\nt=s+up+op+diag\nk=merge(m,n,side==76)\n"
     "do j=1,k\ndo i=1,k\nt=t+a(i,j)\nend do\nend do\n"
     "do j=1,n\ndo i=1,m\nb(i,j)=t/b(i,j)\ndo l=1,k/8\nend do\nend do\nend do"},
    {"?getrf", "sdcz", "", "m,n,a,la,ip,info",
     "T a(la,*),t\ninteger ip(*)\nt=0\ndo j=1,n\ndo i=1,m\nt=t+a(i,j)\na(i,j)=t\ndo l=1,n/4\nend "
     "do\n"
     "end do\nend do\ndo i=1,min(m,n)\nip(i)=t\nend do\ninfo=t"},
    {"?getrs", "sdcz", "", "op,n,k,a,la,ip,b,lb,info",
     "T a(la,*),b(lb,*),t\ninteger ip(*)\ninteger(1) op\nt=op\ndo j=1,n\ndo "
     "i=1,n\nt=t+a(i,j)+ip(i)\n"
     "end do\nend do\ndo j=1,k\ndo i=1,n\nb(i,j)=t/b(i,j)\nend do\nend do\ninfo=t"},
    {"?gesv", "sdcz", "", "n,k,a,la,ip,b,lb,info",
     "T a(la,*),b(lb,*),t\ninteger ip(*)\nt=0\ndo j=1,n\ndo i=1,n\nt=t+a(i,j)\na(i,j)=t\n"
     "do l=1,n/4\nend do\nend do\nip(j)=t\nend do\n"
     "do j=1,k\ndo i=1,n\nb(i,j)=t/b(i,j)\nend do\nend do\ninfo=t"},
    {"?potrf", "sdcz", "", "up,n,a,la,info",
     "T a(la,*),t\ninteger(1) up\nt=up\ndo j=1,n\ndo i=1,n\nt=t+a(i,j)\na(i,j)=t\n"
     "do l=1,n/8\nend do\nend do\nend do\ninfo=t"},
    {"?gtsv", "sdcz", "", "n,k,dl,d,du,b,lb,info",
     "T dl(*),d(*),du(*),b(lb,*),t\nt=0\ndo i=1,n\nt=t+d(i)\nd(i)=t\nend do\n"
     "do i=1,n-1\nt=t+dl(i)+du(i)\ndl(i)=t\ndu(i)=t\nend do\n"
     "do j=1,k\ndo i=1,n\nb(i,j)=t/b(i,j)\nend do\nend do\ninfo=t"},
};

std::string replaceAll(llvm::StringRef text, llvm::StringRef from, llvm::StringRef to) {
  return llvm::join(llvm::split(text, from), to);
}

std::string define(const Model &model, const std::string &name, char letter) {
  const char *type = letter == 's'   ? "real(4)"
                     : letter == 'd' ? "real(8)"
                     : letter == 'c' ? "complex(4)"
                                     : "complex(8)";
  const bool isFunction = !llvm::StringRef(model.result).empty();
  const std::string head = name + "(" + model.arguments + ")";
  return replaceAll(
      (isFunction ? model.result + (" function " + head) + " result(r)" : "subroutine " + head) +
          "\n" + model.body + "\nend\n",
      "T ", type + std::string(" "));
}

} // namespace

std::optional<ir::Source> libraryModels(const std::vector<ir::Source> &sources) {
  ir::Source models{.path = "BLAS and LAPACK",
                    .stackVariableLimit = std::numeric_limits<std::int64_t>::max()};
  models.isModel = true;
  for (const Model &model : Models)
    for (const char letter : llvm::StringRef(model.letters)) {
      const std::string name = replaceAll(model.name, "?", {&letter, 1});
      const llvm::Regex definition("(subroutine|function|entry)[ \t]*" + name + "[ \t]*\\(",
                                   llvm::Regex::IgnoreCase);
      bool used = false;
      bool defined = false;
      for (const ir::Source &source : sources) {
        if (!llvm::is_contained(source.symbols, name + "_"))
          continue;
        used |= source.language == ir::Language::Fortran;
        // The models are for 4-byte integers, and for the library's routine rather than the user's.
        defined |= source.language != ir::Language::Fortran || source.kinds.integer != 4 ||
                   definition.match(source.text);
      }
      if (used && !defined)
        models.text += define(model, name, letter);
    }
  return models.text.empty() ? std::nullopt : std::optional(std::move(models));
}

} // namespace quern::compiler
