#pragma once

#include "service/setup/access.h"
#include "service/setup/page_feed.h"
#include "service/setup/rig_editor.h"

namespace gnomon::setup {

struct PageParts {
  const Access& access;
  PageFeed& feed;
  RigEditor& editor;
  const Connection& connection;
};

/// The page's files, and the calls that its scripts make.
WebAnswer AnswerPage(const WebRequest& request, const PageParts& parts);

/// The text of a file of page/; empty if there is none.
std::string_view PageFile(std::string_view name);

}  // namespace gnomon::setup
