// What reports call the statements that stay opaque.
#pragma once

#include "frontend/fortran/parse_tree.h"

namespace quern::frontend {

template <typename Node> inline constexpr const char *Phrase = "a coarray statement";
template <> inline constexpr const char *Phrase<parser::AllocateStmt> = "an ALLOCATE statement";
template <> inline constexpr const char *Phrase<parser::AssignStmt> = "an ASSIGN statement";
template <> inline constexpr const char *Phrase<parser::AssignedGotoStmt> = "an assigned GOTO";
template <> inline constexpr const char *Phrase<parser::BackspaceStmt> = "a BACKSPACE statement";
template <> inline constexpr const char *Phrase<parser::CloseStmt> = "a CLOSE statement";
template <> inline constexpr const char *Phrase<parser::DeallocateStmt> = "a DEALLOCATE statement";
template <> inline constexpr const char *Phrase<parser::EndfileStmt> = "an ENDFILE statement";
template <> inline constexpr const char *Phrase<parser::EntryStmt> = "an ENTRY statement";
template <> inline constexpr const char *Phrase<parser::FlushStmt> = "a FLUSH statement";
template <> inline constexpr const char *Phrase<parser::InquireStmt> = "an INQUIRE statement";
template <> inline constexpr const char *Phrase<parser::NullifyStmt> = "a NULLIFY statement";
template <> inline constexpr const char *Phrase<parser::OpenStmt> = "an OPEN statement";
template <> inline constexpr const char *Phrase<parser::PauseStmt> = "a PAUSE statement";
template <>
inline constexpr const char *Phrase<parser::PointerAssignmentStmt> = "a pointer assignment";
template <> inline constexpr const char *Phrase<parser::ReadStmt> = "a READ statement";
template <> inline constexpr const char *Phrase<parser::RewindStmt> = "a REWIND statement";
template <>
inline constexpr const char *Phrase<parser::SelectRankConstruct> = "a SELECT RANK construct";
template <> inline constexpr const char *Phrase<parser::WaitStmt> = "a WAIT statement";

} // namespace quern::frontend
