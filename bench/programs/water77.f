C     Shallow water on a doubly periodic, staggered grid, with leapfrog
C     steps and a time filter. Reads M, N, the steps and how often to
C     report.
      PROGRAM WATER
      IMPLICIT REAL*8 (A-H, O-Z)
      PARAMETER (LD = 2051)
      COMMON U(LD,LD), V(LD,LD), P(LD,LD), UN(LD,LD), VN(LD,LD),
     &  PN(LD,LD), UO(LD,LD), VO(LD,LD), PO(LD,LD), FU(LD,LD),
     &  FV(LD,LD), Q(LD,LD), E(LD,LD)
      COMMON /GRID/ DT, DT2, DX, DY, FILT, M, N, M1, N1
      READ (5,*) M, N, LAST, KOUT
      CALL SETUP
      CLOCK = 0
      K = 0
   10 K = K + 1
      CALL FLUXES
      CALL LEAP
      CLOCK = CLOCK + DT
      IF (MOD(K, KOUT) .NE. 0) GO TO 30
      SP = 0
      SU = 0
      SV = 0
C$OMP PARALLEL DO REDUCTION(+:SP,SU,SV)
      DO 20 J = 1, N
        DO 20 I = 1, M
          SP = SP + ABS(PN(I,J))
          SU = SU + ABS(UN(I,J))
          SV = SV + ABS(VN(I,J))
   20 CONTINUE
      WRITE (6,900) K, CLOCK/3600, SP, SU, SV
   30 CONTINUE
      IF (K .GE. LAST) STOP
      IF (K .LE. 1) THEN
        CALL FIRST
      ELSE
        CALL FILTER
      END IF
      GO TO 10
  900 FORMAT (I6, F8.3, 1P, 3E20.11)
      END

      SUBROUTINE SETUP
      IMPLICIT REAL*8 (A-H, O-Z)
      PARAMETER (LD = 2051)
      COMMON U(LD,LD), V(LD,LD), P(LD,LD), UN(LD,LD), VN(LD,LD),
     &  PN(LD,LD), UO(LD,LD), VO(LD,LD), PO(LD,LD), FU(LD,LD),
     &  FV(LD,LD), Q(LD,LD), E(LD,LD)
      COMMON /GRID/ DT, DT2, DX, DY, FILT, M, N, M1, N1
      DT = 20
      DT2 = DT
      DX = 1D5
      DY = 1D5
      FILT = 1D-3
      M1 = M + 1
      N1 = N + 1
      TWOPI = 8*ATAN(1D0)
C$OMP PARALLEL DO
      DO 10 J = 1, N1
        DO 10 I = 1, M1
          U(I,J) = SIN(TWOPI*J/N)
          V(I,J) = COS(TWOPI*I/M)
          P(I,J) = 5D4 + U(I,J)*V(I,J)
          UO(I,J) = U(I,J)
          VO(I,J) = V(I,J)
          PO(I,J) = P(I,J)
   10 CONTINUE
      END

      SUBROUTINE FLUXES
      IMPLICIT REAL*8 (A-H, O-Z)
      PARAMETER (LD = 2051)
      COMMON U(LD,LD), V(LD,LD), P(LD,LD), UN(LD,LD), VN(LD,LD),
     &  PN(LD,LD), UO(LD,LD), VO(LD,LD), PO(LD,LD), FU(LD,LD),
     &  FV(LD,LD), Q(LD,LD), E(LD,LD)
      COMMON /GRID/ DT, DT2, DX, DY, FILT, M, N, M1, N1
      RX = 4/DX
      RY = 4/DY
C$OMP PARALLEL DO
      DO 10 J = 1, N
        DO 10 I = 1, M
          FU(I+1,J) = .5D0*(P(I+1,J) + P(I,J))*U(I+1,J)
          FV(I,J+1) = .5D0*(P(I,J+1) + P(I,J))*V(I,J+1)
          Q(I+1,J+1) = (RX*(V(I+1,J+1) - V(I,J+1))
     &      - RY*(U(I+1,J+1) - U(I+1,J)))
     &      /(P(I,J) + P(I+1,J) + P(I+1,J+1) + P(I,J+1))
          E(I,J) = P(I,J) + .25D0*(U(I+1,J)**2 + U(I,J)**2
     &      + V(I,J+1)**2 + V(I,J)**2)
   10 CONTINUE
      DO 20 J = 1, N
        FU(1,J) = FU(M+1,J)
        FV(M+1,J+1) = FV(1,J+1)
        Q(1,J+1) = Q(M+1,J+1)
        E(M+1,J) = E(1,J)
   20 CONTINUE
      DO 30 I = 1, M
        FU(I+1,N+1) = FU(I+1,1)
        FV(I,1) = FV(I,N+1)
        Q(I+1,1) = Q(I+1,N+1)
        E(I,N+1) = E(I,1)
   30 CONTINUE
      FU(1,N+1) = FU(M+1,1)
      FV(M+1,1) = FV(1,N+1)
      Q(1,1) = Q(M+1,N+1)
      E(M+1,N+1) = E(1,1)
      END

      SUBROUTINE LEAP
      IMPLICIT REAL*8 (A-H, O-Z)
      PARAMETER (LD = 2051)
      COMMON U(LD,LD), V(LD,LD), P(LD,LD), UN(LD,LD), VN(LD,LD),
     &  PN(LD,LD), UO(LD,LD), VO(LD,LD), PO(LD,LD), FU(LD,LD),
     &  FV(LD,LD), Q(LD,LD), E(LD,LD)
      COMMON /GRID/ DT, DT2, DX, DY, FILT, M, N, M1, N1
      A = DT2/8
      BX = DT2/DX
      BY = DT2/DY
C$OMP PARALLEL DO
      DO 10 J = 1, N
        DO 10 I = 1, M
          UN(I+1,J) = UO(I+1,J) + A*(Q(I+1,J+1) + Q(I+1,J))
     &      *(FV(I+1,J+1) + FV(I,J+1) + FV(I,J) + FV(I+1,J))
     &      - BX*(E(I+1,J) - E(I,J))
          VN(I,J+1) = VO(I,J+1) - A*(Q(I+1,J+1) + Q(I,J+1))
     &      *(FU(I+1,J+1) + FU(I,J+1) + FU(I,J) + FU(I+1,J))
     &      - BY*(E(I,J+1) - E(I,J))
          PN(I,J) = PO(I,J) - BX*(FU(I+1,J) - FU(I,J))
     &      - BY*(FV(I,J+1) - FV(I,J))
   10 CONTINUE
      DO 20 J = 1, N
        UN(1,J) = UN(M+1,J)
        VN(M+1,J+1) = VN(1,J+1)
        PN(M+1,J) = PN(1,J)
   20 CONTINUE
      DO 30 I = 1, M
        UN(I+1,N+1) = UN(I+1,1)
        VN(I,1) = VN(I,N+1)
        PN(I,N+1) = PN(I,1)
   30 CONTINUE
      UN(1,N+1) = UN(M+1,1)
      VN(M+1,1) = VN(1,N+1)
      PN(M+1,N+1) = PN(1,1)
      END

      SUBROUTINE FIRST
      IMPLICIT REAL*8 (A-H, O-Z)
      PARAMETER (LD = 2051)
      COMMON U(LD,LD), V(LD,LD), P(LD,LD), UN(LD,LD), VN(LD,LD),
     &  PN(LD,LD), UO(LD,LD), VO(LD,LD), PO(LD,LD), FU(LD,LD),
     &  FV(LD,LD), Q(LD,LD), E(LD,LD)
      COMMON /GRID/ DT, DT2, DX, DY, FILT, M, N, M1, N1
      DT2 = DT2 + DT2
C$OMP PARALLEL DO
      DO 10 J = 1, N1
        DO 10 I = 1, M1
          UO(I,J) = U(I,J)
          VO(I,J) = V(I,J)
          PO(I,J) = P(I,J)
          U(I,J) = UN(I,J)
          V(I,J) = VN(I,J)
          P(I,J) = PN(I,J)
   10 CONTINUE
      END

      SUBROUTINE FILTER
      IMPLICIT REAL*8 (A-H, O-Z)
      PARAMETER (LD = 2051)
      COMMON U(LD,LD), V(LD,LD), P(LD,LD), UN(LD,LD), VN(LD,LD),
     &  PN(LD,LD), UO(LD,LD), VO(LD,LD), PO(LD,LD), FU(LD,LD),
     &  FV(LD,LD), Q(LD,LD), E(LD,LD)
      COMMON /GRID/ DT, DT2, DX, DY, FILT, M, N, M1, N1
C$OMP PARALLEL DO
      DO 10 J = 1, N
        DO 10 I = 1, M
          UO(I,J) = U(I,J) + FILT*(UN(I,J) - 2*U(I,J) + UO(I,J))
          VO(I,J) = V(I,J) + FILT*(VN(I,J) - 2*V(I,J) + VO(I,J))
          PO(I,J) = P(I,J) + FILT*(PN(I,J) - 2*P(I,J) + PO(I,J))
          U(I,J) = UN(I,J)
          V(I,J) = VN(I,J)
          P(I,J) = PN(I,J)
   10 CONTINUE
      DO 20 J = 1, N
        UO(M+1,J) = UO(1,J)
        VO(M+1,J) = VO(1,J)
        PO(M+1,J) = PO(1,J)
        U(M+1,J) = U(1,J)
        V(M+1,J) = V(1,J)
        P(M+1,J) = P(1,J)
   20 CONTINUE
      DO 30 I = 1, M
        UO(I,N+1) = UO(I,1)
        VO(I,N+1) = VO(I,1)
        PO(I,N+1) = PO(I,1)
        U(I,N+1) = U(I,1)
        V(I,N+1) = V(I,1)
        P(I,N+1) = P(I,1)
   30 CONTINUE
      UO(M+1,N+1) = UO(1,1)
      VO(M+1,N+1) = VO(1,1)
      PO(M+1,N+1) = PO(1,1)
      U(M+1,N+1) = U(1,1)
      V(M+1,N+1) = V(1,1)
      P(M+1,N+1) = P(1,1)
      END
