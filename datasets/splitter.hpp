// The one splitter. Neighbouring frames are near copies, which would flatter a model if they were
// on both sides, so it moves whole groups: subfolders, runs of neighbouring names, or pictures
// that look alike.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "datasets/remarks.hpp"
#include "datasets/splits.hpp"

namespace brood::datasets {

class Look;

struct SplitItem {
  /// A path. Items of one origin stay in one split, and so do those of one subfolder if they can.
  std::string origin = {};
  std::vector<int> labels = {};  // One class for an image; one for each box of a frame.
  Split split = Split::train;
  std::string_view name = {};      // For messages.
  std::string_view contents = {};  // Equal for copies of one picture. Empty if that is unknown.
  const Look* look = nullptr;  // Of the picture, or of the frame that it was cut from, if known.
};

/// Where no item is for validation, moves some there from train, and to test if that is empty too.
/// Every class is spread in the same shares, and the result is repeatable. Notes how it split.
void complete_splits(std::span<SplitItem> items, Remarks& remarks);

void warn_of_copies_in_two_splits(std::span<const SplitItem> items, Remarks& remarks);
/// Names the held-out items with a near copy in training, if they are many. `what` is their plural.
void warn_of_near_copies(std::span<const SplitItem> items, std::string_view what, Remarks& remarks);

}  // namespace brood::datasets
