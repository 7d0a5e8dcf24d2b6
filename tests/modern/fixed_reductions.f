C     Reductions inside statements, in fixed form and with implicit types.
C RUN: %verdicts
C RUN: %compare
      PROGRAM MAIN
      DIMENSION IA(3000)
      DO 10 I = 1, 3000
   10 IA(I) = MOD(I*7, 1009)
C CHECK-DAG: :[[@LINE+1]]: parallelized
      CALL SHOW('A Text,  with Blanks that goes on for so long that it m
     &ust be continued', 2*MAXLOC(IA, 1) - 3*MINLOC(IA, 1)**2, KEPT)
C CHECK-DAG: :[[@LINE+1]]: parallelized
      X = HALF(SUM(IA)) + KEPT
      CALL TELL(4HA(b), SUM(IA))
C CHECK-DAG: :[[@LINE+1]]: parallelized
      IF (SUM(IA) .GT. 5) WRITE (*, 20) X
   20 FORMAT (F12.1)
C CHECK-DAG: :[[@LINE+1]]: parallelized
      CALL CHOOSE(MAXVAL(IA), *30)
      PRINT *, 'small'
   30 IF (COUNT(IA .GT. 5) .GT. 0) THEN
        DO 40 I = 1, 3000
   40   IA(I) = -IA(I)
      END IF
C CHECK-DAG: :[[@LINE+1]]: parallelized
      IF (MINVAL(IA) .LT. 0) THEN
        LAST = 3
        PRINT '(A)', "Don't ! stop; go on"
      END IF
      PRINT *, LAST, IA(5)
      END

      SUBROUTINE SHOW(TEXT, K, KEPT)
      CHARACTER*(*) TEXT
      PRINT *, TEXT, K
      KEPT = K
      END

      SUBROUTINE TELL(IWORD, K)
      PRINT '(A4, I10)', IWORD, K
      END

      SUBROUTINE CHOOSE(K, *)
      IF (K .GT. 10) RETURN 1
      END

      FUNCTION HALF(K)
      HALF = K/2
      END
