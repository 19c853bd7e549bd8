#include <array>
#include <unordered_map>

#include "base/text.hpp"
#include "isa/opcode_parts.hpp"

namespace gpusim::sass {
namespace {

struct Family {
  Mnemonic meaning;
  std::string_view names;
};

constexpr auto kFamilies = std::to_array<Family>({
    {{Unit::Integer},
     "IADD IADD3 IADD32I IABS IMNMX ISCADD ISCADD32I ISET ISETP ICMP ISAD LEA LOP LOP3 LOP32I SHF "
     "SHL SHR BFE BFI BMSK PRMT SEL MOV MOV32I MOV64IUR SGXT PLOP3 PSET PSETP CSET CSETP P2R R2P "
     "FSET FSETP FSEL FCMP FMNMX FMNMX3 VOTE CS2R LEPC F2FP F2IP I2FP I2IP VIADD VIADDMNMX VIMNMX "
     "VIMNMX3 VABSDIFF VABSDIFF4 VADD VMAD VMNMX VSET VSETP VSHL VSHR GETLMEMBASE SETLMEMBASE "
     "SETCTAID QSPC"},
    {{Unit::IntegerMultiply}, "IMAD IMAD32I IMADSP IMUL IMUL32I XMAD IDP IDP4A"},
    {{Unit::Float}, "FADD FADD32I FMUL FMUL32I FFMA FFMA32I FSWZ FSWZADD FADD2 FMUL2 FFMA2"},
    {{Unit::Half},
     "HADD2 HADD2_32I HMUL2 HMUL2_32I HFMA2 HFMA2_32I HSET2 HSETP2 HMNMX2 VHMNMX FHADD FHFMA"},
    {{Unit::Double}, "DADD DMUL DFMA DMNMX DSET DSETP"},
    {{Unit::Special}, "MUFU RRO F2F F2I I2F I2I FRND FCHK POPC FLO BREV MATCH MOVM"},
    {{Unit::Tensor}, "HMMA IMMA BMMA DMMA QMMA OMMA HGMMA IGMMA QGMMA BGMMA"},
    {{Unit::Uniform},
     "UMOV UIADD3 UIMAD UIMNMX UIABS UISETP ULDC LDCU ULEA ULEPC ULOP ULOP3 ULOP32I UPLOP3 UPSETP "
     "UPRMT USEL USGXT USHF USHL USHR UBMSK UBREV UCLEA UFLO UPOPC UP2UR UR2UP R2UR VOTEU REDUX "
     "CREDUX CS2UR UF2FP UF2F UF2I UF2IP UI2F UI2FP UI2I UI2IP UFADD UFMUL UFFMA UFMNMX UFRND "
     "UFSEL UFSET UFSETP UVIADD UVIMNMX USETMAXREG USETSHMSZ UCGABAR_ARV UCGABAR_WAIT UTMALDG "
     "UTMASTG UTMAPF UTMAREDG UTMACCTL UTMACMDFLUSH UBLKCP UBLKPF UBLKRED"},
    {{Unit::SystemRegister}, "S2R S2UR B2R R2B"},
    {{Unit::Control},
     "NOP BSSY BSYNC BREAK BMOV BPT SSY PBK PCNT PRET PEXIT WARPSYNC YIELD NANOSLEEP ERRBAR "
     "CGAERRBAR RPCMOV PMTRIG WARPGROUP WARPGROUPSET ELECT ENDCOLLECTIVE FENCE TEXDEPBAR"},
    {{Unit::Control, Operation::Branch},
     "BRA BRX BRXU JMP JMX JMXU CALL CAL JCAL RET RTT SYNC BRK CONT"},
    {{Unit::Control, Operation::Exit}, "EXIT KILL"},
    {{Unit::Control, Operation::Barrier}, "BAR"},
    {{Unit::Control, Operation::Fence}, "MEMBAR"},
    {{Unit::Control, Operation::CommitGroup}, "LDGDEPBAR"},
    {{Unit::Control, Operation::WaitGroup}, "DEPBAR"},
    {{Unit::Control, Operation::LaunchDependents}, "PREEXIT"},
    {{Unit::Control, Operation::WaitForPrimary}, "ACQBULK"},
    {{Unit::LoadStore}, "CCTL CCTLL CCTLT SYNCS ARRIVES STAS REDAS"},
    {{Unit::LoadStore, Operation::Shuffle}, "SHFL"},
    {{Unit::LoadStore, Operation::Load, Space::Global}, "LDG LD"},
    {{Unit::LoadStore, Operation::Store, Space::Global}, "STG ST"},
    {{Unit::LoadStore, Operation::Atomic, Space::Global}, "ATOMG ATOM"},
    {{Unit::LoadStore, Operation::Reduction, Space::Global}, "REDG RED"},
    {{Unit::LoadStore, Operation::AsyncCopy, Space::Global}, "LDGSTS"},
    {{Unit::LoadStore, Operation::Load, Space::Shared}, "LDS"},
    {{Unit::LoadStore, Operation::Store, Space::Shared}, "STS"},
    {{Unit::LoadStore, Operation::Atomic, Space::Shared}, "ATOMS"},
    {{Unit::LoadStore, Operation::MatrixLoad, Space::Shared}, "LDSM"},
    {{Unit::LoadStore, Operation::MatrixStore, Space::Shared}, "STSM"},
    {{Unit::LoadStore, Operation::Load, Space::Local}, "LDL"},
    {{Unit::LoadStore, Operation::Store, Space::Local}, "STL"},
    {{Unit::Constant, Operation::Load, Space::Constant}, "LDC"},
    {{Unit::Texture, Operation::Load, Space::Texture}, "TEX TEXS TLD TLDS TLD4 TLD4S TXD SULD"},
    {{Unit::Texture, Operation::Store, Space::Texture}, "SUST"},
    {{Unit::Texture}, "TXQ TMML SUATOM SURED SUQUERY"},
});

}  // namespace

const Mnemonic* find_mnemonic(std::string_view name) {
  static const auto by_name = [] {
    std::unordered_map<std::string_view, const Mnemonic*> table;
    for (const Family& family : kFamilies) {
      for (const std::string_view each : split_words(family.names)) {
        table.emplace(each, &family.meaning);
      }
    }
    return table;
  }();
  const auto found = by_name.find(name);
  return found == by_name.end() ? nullptr : found->second;
}

}  // namespace gpusim::sass
