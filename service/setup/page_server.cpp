#include "service/setup/page_server.h"

namespace gnomon::setup {
namespace {

constexpr std::chrono::seconds kPageFade{2};

WebAnswer AnswerGet(const std::string& path, PageFeed& feed) {
  if (path == "state") return {.content_type = "application/json", .body = feed.State()};
  if (path == "history") return {.content_type = "application/json", .body = feed.History()};
  const std::string_view text = PageFile(path.empty() ? "index.html" : path);
  if (text.empty()) return {.status = 404, .body = "There is no such file."};
  const std::string type = path.ends_with(".js") ? "javascript" : path.ends_with(".css") ? "css" : "html";
  return {.content_type = "text/" + type + "; charset=utf-8", .body = std::string(text)};
}

WebAnswer AnswerPost(const std::string& path, const std::string& body, const PageParts& parts) try {
  if (path == "save") return {.body = parts.editor.Save(body, parts.feed.size())};
  if (path == "hold") {
    parts.connection.Hold();
  } else if (path == "release") {
    parts.connection.Release(kPageFade);
  } else if (path == "reset") {
    parts.connection.Reset();
  } else {
    return {.status = 404, .body = "There is no such call."};
  }
  return {};
} catch (const std::exception& error) {
  return {.status = 400, .body = error.what()};
}

}  // namespace

WebAnswer AnswerPage(const WebRequest& request, const PageParts& parts) {
  const std::optional<std::string> path = parts.access.Admit(request);
  WebAnswer answer =
      !path ? WebAnswer{.status = 403, .body = "Open the whole address that `gnomon setup` printed.\n"}
      : request.body ? AnswerPost(*path, *request.body, parts)
                     : AnswerGet(*path, parts.feed);
  answer.headers = {
      {"Cache-Control", "no-store"},
      {"Content-Security-Policy",
       "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
      {"Cross-Origin-Resource-Policy", "same-origin"},
      {"Referrer-Policy", "same-origin"},
      {"X-Content-Type-Options", "nosniff"}};
  return answer;
}

}  // namespace gnomon::setup
