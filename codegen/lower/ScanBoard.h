// How the groups of a scan in one pass learn what lies before their pieces.
//
// They post totals on a board in global memory: of each piece at level 0, of each 16 pieces at
// level 1, and so on. The group of the last piece under a total posts it. A piece then needs at
// most 15 totals from each level.
//
// OpenCL promises no order between groups, so a group looks for a total only so many times. After
// that it does the work of the missing piece itself, which gives the same bits. It promises no
// order between words either, so each word is atomic, and holds 16 bits of a total and a mark.
#pragma once

#include "codegen/lower/Operator.h"

namespace brcc::lowering {

class ScanBoard {
public:
  /// Ends the work-item, in a step that only clears the board.
  ScanBoard(Operator &op, Number member);

  /// Posts the totals that are due from piece `own`, and finds those before it. `totalOf` folds any
  /// piece, with at least one barrier. Its last call is for `own`.
  void exchange(const Number &own, const std::function<Value(const Number &)> &totalOf);

  /// Appends the pieces before `own` to `sum`, which holds nothing unless `isCarried`. It leaves
  /// out those that the `lowest` bits of the number stand for.
  void appendPieces(const Value &sum, const Number &isCarried, const Number &own,
                    const Number &lowest);
  /// The same, with piece `own` too. That has this total.
  void appendThrough(const Value &sum, const Number &isCarried, const Number &own,
                     const Value &total);

private:
  Number placeOf(const Number &level, const Number &number);
  ir::Expr wordAt(const Number &place, unsigned word);
  void post(const Number &place, const Value &total);
  /// Says whether the total was there.
  Number read(const Number &place, const Value &total);
  void gather(const Number &piece, const Number &firstLevel, const Number &endLevel,
              const Number &polls);
  void foldBits(const Number &own);
  Number levels();

  Operator &op;
  Entry &entry;
  const Number member;
  const unsigned board, words;
  /// In local memory: the totals that were found, and the fold that each bit of a piece's number
  /// stands for.
  ir::Expr found, ofBits;
  /// In local memory: a piece whose total did not come, or -1.
  ir::Expr missing;
};

} // namespace brcc::lowering
