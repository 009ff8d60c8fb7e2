// The files, sensors and runs that a study names for its validation and its test.
#pragma once

#include "datasets/tables/recordings/recordings.hpp"

namespace brood::datasets {

class HeldOut {
 public:
  /// `files` are named as below the data's folder.
  HeldOut(const Names& files, const RecordingsQuery& query);

  /// By its name, or else by its folder.
  const std::vector<Split>& splits_of_files() const { return splits_; }
  /// Adds a recording of a file. Runs of it that are named become recordings of their own.
  void add(Recording recording, std::size_t file, Recordings& recordings);
  /// Throws if a name fits nothing that was added, or if nothing is left to train on.
  void check(const Recordings& recordings) const;

 private:
  /// A name that is no file's.
  struct PartName {
    std::string name;
    Split split;
    bool is_found = false;
  };

  /// A part answers to `own` alone, and to `own` after its recording's name and a `#`.
  std::optional<Split> split_of_part(const std::string& whole, const std::string& own);

  Names files_;
  std::vector<Split> splits_;
  std::vector<PartName> part_names_;
  Names parts_;  // That were met, for a message.
};

}  // namespace brood::datasets
