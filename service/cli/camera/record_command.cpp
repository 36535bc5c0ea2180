#include "service/cli/camera/record_command.h"

#include "base/fail.h"
#include "base/log.h"
#include "base/progress.h"
#include "base/stop_signal.h"
#include "camera/recording/recording_writer.h"
#include "service/cli/program.h"

namespace gnomon {
namespace {

void CopyFrames(FrameSource& source, const RecordCommand& command, RecordingWriter& writer) {
  const std::stop_token stop = StopSignal();
  ProgressBar progress("frames", command.count ? command.count : source.FrameCount());
  std::optional<std::chrono::nanoseconds> start;
  const auto is_past_duration = [&](const Moment& moment) {
    if (!start) start = moment.elapsed;
    return command.duration_s &&
           std::chrono::duration<double>(moment.elapsed - *start).count() >= *command.duration_s;
  };
  std::string last_outage;
  for (std::int64_t done = 0; done != command.count && !stop.stop_requested();) {
    const Reading reading = source.Read(stop);
    if (const Frame* frame = std::get_if<Frame>(&reading)) {
      if (done == 0) start = frame->captured.elapsed;
      if (is_past_duration(frame->captured)) return;
      writer.Write(*frame);
      progress.Show(++done);
      last_outage.clear();
    } else if (const Outage* outage = std::get_if<Outage>(&reading)) {
      progress.Erase();
      if (std::exchange(last_outage, outage->cause) != outage->cause) LogWarning(outage->cause);
      if (is_past_duration(outage->noticed)) return;
    } else {
      return;
    }
  }
}

}  // namespace

void RunRecord(const RecordCommand& command) {
  GuardFor(command.input).AdmitFolder(command.folder);
  const std::unique_ptr<FrameSource> source = OpenInput(command.input);
  RecordingWriter writer(command.folder, source->rig(),
                         source->IsLive() ? RecordingWriter::Pace::kLive : RecordingWriter::Pace::kPatient);
  std::int64_t dropped = 0;
  try {
    CopyFrames(*source, command, writer);
    dropped = source->DroppedFrames();
    writer.Finish();
  } catch (const std::runtime_error& error) {
    writer.SaveWhatIsLeft();
    if (writer.saved_frames() == 0) throw;
    Fail("{}; the {} frames before that are saved in {}", error.what(), writer.saved_frames(),
         command.folder.string());
  }
  if (writer.saved_frames() == 0) Fail("no frame came, so nothing was saved");
  PrintLine(fmt::format("Saved {} frames in {}{}", writer.saved_frames(), command.folder.string(),
                        dropped > 0 ? fmt::format("; {} more were dropped", dropped) : ""));
}

}  // namespace gnomon
