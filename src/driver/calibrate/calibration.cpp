#include "driver/calibrate/calibration.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Path.h>
#include <llvm/TargetParser/Host.h>

#include <array>
#include <cmath>

namespace quern::driver {
namespace {

constexpr std::int64_t Version = 1;

constexpr std::array<std::pair<llvm::StringRef, double Calibration::*>, 13> Fields{{
    {"threads", &Calibration::threads},
    {"start_ns", &Calibration::start},
    {"wake_ns", &Calibration::wake},
    {"counter_barrier_ns", &Calibration::counterBarrier},
    {"flag_barrier_ns", &Calibration::flagBarrier},
    {"hand_over_ns", &Calibration::handOver},
    {"loop_ns", &Calibration::loop},
    {"first_miss_ns", &Calibration::firstMiss},
    {"second_miss_ns", &Calibration::secondMiss},
    {"third_miss_ns", &Calibration::thirdMiss},
    {"bytes_per_ns", &Calibration::bandwidth},
    {"team_bytes_per_ns", &Calibration::teamBandwidth},
    {"operations_per_ns", &Calibration::operations},
}};

/// Besides its barrier, a short loop waits about this many times for a line of another core's, and
/// for one that is only in the shared cache.
constexpr double HandOvers = 2;
constexpr double SharedMisses = 8;
/// A loop must last this many times what it waits, so that two threads still gain.
constexpr double Margin = 2;
constexpr double LeastMinWork = 5'000;
constexpr double MostMinWork = 2'000'000;

Calibration parse(const std::string &text) {
  llvm::Expected<llvm::json::Value> json = llvm::json::parse(text);
  if (!json)
    throw Failure(llvm::toString(json.takeError()));
  const llvm::json::Object *object = json->getAsObject();
  if (object == nullptr || object->getInteger("version") != Version)
    throw Failure("it is not a calibration of version " + std::to_string(Version));
  Calibration calibration;
  for (const auto &[name, field] : Fields) {
    calibration.*field = object->getNumber(name).value_or(-1);
    if (calibration.*field < 0 || !std::isfinite(calibration.*field))
      throw Failure("'" + name.str() + "' is not a number from 0 up");
  }
  return calibration;
}

} // namespace

bool Calibration::wasDisturbed() const {
  // A flag takes this long only if a thread waits for a processor.
  constexpr double SlowestHandOver = 5000;
  return handOver > SlowestHandOver;
}

plan::Options Calibration::complete(plan::Options options) const {
  if (threads < 2 || wasDisturbed())
    return options;
  const double waiting = loop + (HandOvers * handOver) + (SharedMisses * secondMiss);
  // Steps of two, so that noise seldom changes a build.
  const double work = std::clamp(Margin * waiting * operations, LeastMinWork, MostMinWork);
  if (!options.minWork)
    options.minWork =
        std::llround(LeastMinWork * std::exp2(std::round(std::log2(work / LeastMinWork))));
  if (!options.joinsByFlags)
    options.joinsByFlags = flagBarrier < counterBarrier;
  return options;
}

fs::path calibrationFile() {
  if (std::string named = environment("QUERN_CALIBRATION"); !named.empty())
    return named;
  llvm::SmallString<128> folder;
  if (!llvm::sys::path::user_config_directory(folder))
    return {};
  // Machines of several kinds may share one home folder.
  return fs::path(folder.str().str()) / "quern" /
         ("calibration-" + llvm::sys::getHostCPUName().str() + ".json");
}

void storeCalibration(const Calibration &calibration) {
  const fs::path file = calibrationFile();
  if (file.empty())
    throw Failure("there is no home folder; name a file in QUERN_CALIBRATION");
  llvm::json::Object object{{"version", Version}};
  for (const auto &[name, field] : Fields)
    object[name] = calibration.*field;
  fs::create_directories(fs::absolute(file).parent_path());
  writeFile(file, llvm::formatv("{0:2}\n", llvm::json::Value(std::move(object))).str());
}

plan::Options calibrated(const plan::Options &options) {
  const fs::path file = calibrationFile();
  if (!isFile(file))
    return options;
  try {
    return parse(readFile(file)).complete(options);
  } catch (const Failure &failure) {
    warn(file.string() + " is ignored: " + failure.what() + "; run quern calibrate");
    return options;
  }
}

} // namespace quern::driver
