      program main
      double precision a(10000)
      call fill(a, 10000)
      print '(a,f6.1)', 'last', a(10000)
      end
