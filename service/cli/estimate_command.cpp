#include "service/cli/estimate_command.h"

#include <unistd.h>

#include "base/fail.h"
#include "base/picture_file.h"
#include "base/progress.h"
#include "base/stop_signal.h"
#include "base/thread_pool.h"
#include "camera/recording/picture_folder.h"
#include "service/cli/analysis/estimate_csv.h"
#include "service/cli/analysis/light_plot.h"
#include "service/cli/estimate_text.h"
#include "service/cli/input.h"
#include "service/cli/program.h"
#include "service/pipeline/estimate_log.h"
#include "service/pipeline/pipeline.h"
#include "service/server/estimate_message.h"

namespace gnomon {
namespace {

/// Encodes and writes each mask while the next frame is processed.
class MaskWriter {
 public:
  explicit MaskWriter(std::filesystem::path folder) : folder_(std::move(folder)) {}

  void Write(std::int64_t index, const cv::Mat1b& mask) {
    Finish();
    writing_.emplace([file = folder_ / FrameFileName(index), mask] { WritePicture(file, mask); });
  }

  void Finish() {
    if (writing_) writing_->Take();
    writing_.reset();
  }

 private:
  std::filesystem::path folder_;
  std::optional<BackgroundJob<void>> writing_;
};

void GuardOutputs(const EstimateCommand& command) {
  OutputGuard guard = GuardFor({.name = command.name});
  if (!command.masks_folder.empty()) guard.AdmitFolder(command.masks_folder);
  if (!command.movers_folder.empty()) guard.AdmitFolder(command.movers_folder);
  // The table and the plot may go into those folders.
  for (const std::string& folder : {command.masks_folder, command.movers_folder}) {
    if (!folder.empty()) MakeFolder(folder);
  }
  if (!command.csv_file.empty()) guard.AdmitText(command.csv_file);
  if (!command.plot_file.empty()) guard.AdmitPicture(command.plot_file);
}

}  // namespace

void RunEstimate(const EstimateCommand& command) {
  const std::unique_ptr<FrameSource> source = OpenNamedSource(command.name);
  GuardOutputs(command);
  std::optional<MaskWriter> masks;
  if (!command.masks_folder.empty()) masks.emplace(command.masks_folder);
  std::optional<MaskWriter> movers;
  if (!command.movers_folder.empty()) movers.emplace(command.movers_folder);
  std::optional<analysis::LightPlot> plot;
  if (!command.plot_file.empty()) plot.emplace();
  std::optional<analysis::EstimateCsv> csv;
  if (!command.csv_file.empty()) csv.emplace(command.csv_file);
  Pipeline pipeline(source->rig());
  EstimateLog log;
  const std::optional<std::int64_t> length = source->FrameCount();
  ProgressBar progress("frames",
                       command.count ? std::min(*command.count, length.value_or(*command.count)) : length);
  const bool shares_terminal = isatty(STDOUT_FILENO) != 0;
  const bool swatches = OutputTakesColour();

  const std::stop_token stop = StopSignal();
  for (std::int64_t done = 0; done != command.count && !stop.stop_requested();) {
    Reading reading = source->Read(stop);
    if (std::holds_alternative<EndOfSource>(reading)) break;
    Frame* const frame = std::get_if<Frame>(&reading);
    const Estimate estimate = frame != nullptr ? pipeline.ProcessForLight(*frame)
                                               : pipeline.ProcessOutage(std::get<Outage>(reading));
    if (frame != nullptr && (masks || movers)) pipeline.CompleteDisparity(*frame);
    if (frame != nullptr && masks) masks->Write(frame->index, pipeline.estimator().ShadowMask());
    if (frame != nullptr && movers) movers->Write(frame->index, pipeline.estimator().Maps().movers);
    if (frame != nullptr) ++done;
    if (csv) csv->Add(estimate);
    if (plot) plot->Add(estimate);

    if (shares_terminal) progress.Erase();
    log.Note(estimate);
    const v1::Estimate message = ToMessage(estimate);
    PrintLine(command.json ? ToJson(message)
                           : fmt::format("{:6} {}", estimate.frame, EstimateLine(message, swatches)));
    progress.Show(done);
  }
  if (masks) masks->Finish();
  if (movers) movers->Finish();
  const bool has_an_end = length || std::filesystem::is_regular_file(command.name.source);
  const bool is_whole = !stop.stop_requested() || !has_an_end;
  if (csv && is_whole) csv->Finish();
  if (plot && (is_whole || !std::filesystem::exists(command.plot_file)))
    WritePicture(command.plot_file, plot->Draw());
  if (!is_whole) Fail("stopped before the end of the recording");
}

}  // namespace gnomon
